"""What a user on a Chinese system reads."""

import re

import pytest

from support.desktop import desktop
from support.sandbox import PAODING
from support.waiting import wait_for

ENGLISH_PHRASE = re.compile(r"[a-z]+ [a-z]+ [a-z]+ [a-z]+")


@pytest.fixture(autouse=True)
def chinese_system(box):
    box.env["LANG"] = "zh_CN.UTF-8"


def test_help_is_chinese_throughout(box):
    for command in ([], ["upgrade"], ["team", "use"]):
        text = box.run(*command, "--help").stdout
        assert text.startswith("用法：paoding") and "显示此帮助并退出" in text
        assert not ENGLISH_PHRASE.search(text)


def test_bad_usage_is_explained_in_chinese(box):
    assert "错误：参数 --by：'week' 无效" in box.run("usage", "--by", "week", expect=2).stderr
    assert "无法识别的参数：--fast" in box.run("apply", "--fast", expect=2).stderr


def test_a_broken_config_is_explained_in_chinese(box):
    config = box.save_config("profile: web\nroles_remove： [design]\nmain_agent_extra: []\n")
    assert f"错误：{config}:2: 这一行含有全角冒号" in box.run("apply", expect=1).stderr


def test_the_setting_wins_over_the_system(box):
    box.run("settings", "language", "en")
    assert box.run("--help").stdout.startswith("usage: paoding")
    box.run("settings", "language", "zh_CN")
    box.env["LANG"] = "en_GB.UTF-8"
    assert box.run("history").stdout == "还没有应用过任何配置。\n"


def test_the_tray_notifies_in_chinese(box, tmp_path):
    with desktop(tmp_path, box.env) as screen:
        screen.start(PAODING)
        assert wait_for(screen.notifications, "a notification")[0][0] == "团队已就绪"
        box.save_config("profile: web\nroles: [\n")
        title, body = wait_for(lambda: screen.notifications()[1:], "the error")[0]
        assert title == "团队未更新" and "第 2 行" in body and "没有闭合" in body


def test_the_starter_and_the_summary_of_a_change_are_chinese(box):
    box.run("apply")
    assert box.home.config.read_text("utf-8").startswith("# 你在")
    box.save_config("roles: {reviewer: {persona: 审查, tools: [read]}}")
    assert "已添加角色 reviewer" in box.run("apply").stdout
