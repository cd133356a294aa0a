# Shorter wording for DSH's own prompt sections and tool descriptions.
#
# A key is a section's name, a tool's name, or tool.parameter; <role> stands for any of the team's role tools.
#   for      The first 10 hex digits of the SHA-256 of each original that the text was written for.
#            Any other original passes through unchanged.
#   text     The shorter text. <3> is the original's third sentence and <3-5> a run of them, copied when the request
#            is made: safety rules are never reworded. An empty text is for one that only repeats its name or schema.
#   varies   A pattern for a part that differs between machines. The fingerprint leaves it out; <v> puts it back.
#   with     More text for an agent that has the named tool.
#   once     Text that several tools share. It goes into the system prompt a single time.

context:file-reference:
  - for: ["63738afd0d"]
    text: "@path or @\"spaced path\" is a user reference, absolute or workspace-relative. A trailing / is a
      directory: list it if relevant. Read a file if needed; never claim to have seen it unread."
  - for: ["89ba1c8989"]
    text: "@path or @\"spaced path\" is a user reference, workspace-relative. A trailing / is a directory: list it
      if relevant. Read a file if needed; never claim to have seen it unread."
tool:bash:
  - {for: ["647bd85ba2"], text: "Check each bash [exit code: N]; investigate failures first."}
tool:read:
  - {for: ["4a23d2ec84", "360f3b4090"], text: "Use read, not cat etc., for text; page with offset/limit."}
tool:write:
  - for: ["06221af32d", "b362c190e7"]
    text: "Read an existing file before overwriting it."
    with:
      edit: "Prefer edit for targeted changes."
tool:edit:
  - {for: ["89df623d35"], text: "Read a file before editing, unless you just created or edited it."}
  - for: ["a5cc9d7f55"]
    text: "Use edit for targeted changes; if old_string repeats, make it more specific or set replace_all. Read the
      file first, unless you just created or edited it."
tool:glob:
  - {for: ["2a21a1ccfe", "fea278627c"], text: "Use glob, not shell find."}
tool:grep:
  - for: ["5cf488ba88"]
    text: "Use grep, not shell grep/rg."
    with:
      read: "Read a match for context."
tool:jobs:
  - for: ["ba71da8504"]
    text: "Track your job ids. You are told when one ends: never poll, sleep or duplicate it; do other work. Before
      answering, collect relevant jobs (job_output; wait only if blocked) and job_kill unneeded ones."
tool:web_search:
  - for: ["4142c29777"]
    text: "<1> Cite relevant URLs as markdown links."
    with:
      web_fetch: "Use web_fetch for a full result."
  - {for: ["1748475e49"], text: "<1> Use the snippets; cite relevant URLs as markdown links."}
  - for: ["b1134f16a1"]
    text: "web_search takes 1–4 non-empty queries, always as an array. <3> Cite relevant URLs as markdown links."
    with:
      web_fetch: "Use web_fetch for a full result."
  - for: ["f61342f237"]
    text: "web_search takes 1–4 non-empty queries, always as an array. <3> Use the snippets; cite relevant URLs as
      markdown links."
tool:web_fetch:
  - {for: ["7460d60c13"], text: "web_fetch gets one HTTP(S) URL. <2> Cite the URL as a markdown link if used."}
  - {for: ["4fe4c0ce66"], text: "<1> Cite the URL as a markdown link if used."}
tool:goal:
  - for: ["ebf10b6ae9"]
    text: "Session resume or fork disarms an active goal; if a human asks to continue, however worded, update_goal
      resume. complete only when achieved; blocked only after one blocker lasts 3+ consecutive goal rounds (name
      it), never for difficulty, uncertainty or remaining work."
  - for: ["9b4617faaa"]
    text: "Goals are for one long-running objective, not single-turn work. Copy goal_id and revision from get_goal.
      Session resume or fork disarms an active goal; if a human asks to continue, however worded, update_goal
      resume. complete only when achieved; blocked only after one blocker lasts 3+ consecutive goal rounds (name
      it), never for difficulty, uncertainty or remaining work."
"tool:<role>":
  - for: ["4eda70f7b5"]
    varies: "`.*`"
    text: "Start independent delegations in one message and keep working."
  - for: ["c8cee91f6a"]
    varies: "(?<=^Use )\\S+"
    text: ""
    once: "For a subagent that defaults to background: start independent delegations in one message and keep
      working; set run_in_background false only if your next step needs the result. You are sent its outcome and
      final message."
ui:deliverable-file-references:
  - for: ["e8a2eb8da7"]
    text: "Show and briefly explain main results in your reply. ![Alt](<path>) shows a helpful image; [Alt](<path>)
      refers to one. Outside commands, config and code blocks, link every mention of an existing file:
      [name](<full relative or absolute path#L24-L30>), lines if known. Keep the <>. Label: filename or alias,
      plus folders only to disambiguate and :24–30 if lines matter. Don't probe for a diff view."
    with:
      present: "Use present when a file card helps open a complete deliverable (image, document, sheet, slides); not
        just to list edited source, nor to repeat inline results unless the card adds access."
  - for: ["bc2dc17a65"]
    text: "Name the main files you created or changed in your final reply. Write any changed file as inline code:
      its exact file-tool path, or its basename if unique among that turn's changes."
harness:source:
  - for: ["cacb12df44"]
    text: "The DSH checkout in the runtime context is only for inspecting or extending DSH; get the cwd from pwd,
      never from that path."
  - for: ["4239d797fc"]
    varies: "(?<=checkout is at ).*?(?=\\. The checkout location)"
    text: "The DSH checkout at <v> is only for inspecting or extending DSH; get the cwd from pwd, never from that
      path."
app:web-surface:
  - for: ["7496863f7f"]
    text: "The user is in the DSH Web GUI (\"this page/GUI/app\", unless another is named; URL in runtime context);
      you get no DOM, route or screenshot. Its client plugins hot-reload only while pnpm run dev:web runs in the
      checkout (verify before promising); other changes need a rebuild, refresh and check of that URL. Another
      server won't update it, nor is apps/web standalone; start one only if asked, as a background job, and
      verify its URL."
  - for: ["edca438492"]
    varies: "https?://\\S+(?=\\. )"
    text: "The user is in the DSH Web GUI (\"this page/GUI/app\", unless another is named) at <v>; you get no DOM,
      route or screenshot. Its client plugins hot-reload only while pnpm run dev:web runs in the checkout
      (verify before promising); other changes need a rebuild, refresh and check of that URL. Another server
      won't update it, nor is apps/web standalone; start one only if asked, as a background job, and verify its
      URL."
"<role>":
  - for: ["e461771ec3"]
    text: "Delegate a self-contained task."
    once: "Delegation returns a subagent id at once; you get its result, not its steps, and a notice when it ends.
      send_message steers or later continues it."
  - for: ["e24bcb2648"]
    text: "Delegate a task that builds on this conversation; the child sees completed turns, not this one."
    once: "Delegation returns a subagent id at once; you get its result, not its steps, and a notice when it ends.
      send_message steers or later continues it."
  - for: ["139c252be4"]
    text: "Delegate a self-contained task. Waits, unless run_in_background."
    once: "A subagent works in its own context and returns its result, not its steps. A background job id is for
      job_output and job_kill."
  - for: ["bbe7d0fb13"]
    text: "Delegate a task that builds on this conversation; the child sees completed turns, not this one. Waits,
      unless run_in_background."
    once: "A subagent works in its own context and returns its result, not its steps. A background job id is for
      job_output and job_kill."
  - for: ["0b0a56db9c"]
    text: "Delegate a self-contained task. Runs in the background by default and notifies you with its result, not
      its steps."
    once: "A subagent that defaults to background returns a lasting subagent id at once; send_message steers it at
      its next step or, if idle, starts a turn."
  - for: ["a75e9caa2b"]
    text: "Delegate a task that builds on this conversation; the child sees completed turns, not this one. Runs in
      the background by default and notifies you with its result, not its steps."
    once: "A subagent that defaults to background returns a lasting subagent id at once; send_message steers it at
      its next step or, if idle, starts a turn."
"<role>.cwd":
  - for: ["c7d2684fd3"]
    text: ""
    once: "Its cwd defaults to yours, resolves against it, then changes independently."
"<role>.description":
  - {for: ["51f2ff82c9"], text: "3-5 words"}
"<role>.prompt":
  - {for: ["f4ac163b87"], text: "Complete; it cannot see this chat."}
  - {for: ["62d0221b28"], text: "State only what is new."}
"<role>.run_in_background":
  - {for: ["40b7824241"], text: "Return a job id. Default false."}
  - {for: ["4a38fdea87"], text: "Default true; false only if your next step needs the result."}
ask_user_question:
  - for: ["a0dac5be2a", "f17cbf4b35"]
    text: "Ask concisely for a confirmation, choice or missing fact you need first."
ask_user_question.questions:
  - {for: ["2f17120400"], text: ""}
ask_user_question.questions.id:
  - {for: ["20c79636ba"], text: "Stable; echoed back."}
ask_user_question.questions.question:
  - {for: ["f861e20183"], text: ""}
ask_user_question.questions.header:
  - {for: ["0ff3280245"], text: "Short heading."}
ask_user_question.questions.options:
  - {for: ["450af139c9"], text: "Recommended one first; append \"(Recommended)\" to its label."}
ask_user_question.questions.options.label:
  - {for: ["94877b564b"], text: "Short."}
ask_user_question.questions.options.description:
  - {for: ["8aabe6fe37"], text: "One-sentence tradeoff."}
ask_user_question.questions.multi_select:
  - {for: ["b15ac1a7fe"], text: "Default false."}
bash:
  - for: ["84bd1b0a8a"]
    text: "Run `bash -c` in a fresh shell (use workdir, not cd); returns stdout/stderr. $DSH_* hold harness facts.
      Long output keeps its tail; all is saved to a reported file. Argument order: description, command. <6-8>"
  - for: ["c64b97e886"]
    text: "Run `bash -c` in a fresh shell (no state persists; use workdir, not cd); returns stdout/stderr and any
      non-zero [exit code: N]. $DSH_* hold harness facts. Long output keeps its tail; all is saved to a reported
      file. Use run_in_background for long commands. <5> <8-13>"
bash.description:
  - {for: ["9f3a2b3342"], text: "Clear, active voice, 5-10 words."}
bash.command:
  - {for: ["3c53be5751"], text: ""}
bash.timeoutMs:
  - {for: ["72e2c438c1"], text: "Has a default and cap; on expiry it becomes a background job."}
  - {for: ["5d8951849b"], text: "Has a default and cap; on expiry it is killed."}
bash.workdir:
  - {for: ["916d5e5186"], text: "Defaults/relative to the workspace."}
bash.run_in_background:
  - {for: ["2536a00a2b"], text: "Return a job id at once; no timeout."}
create_goal:
  - for: ["db74bc3447"]
    text: "Persist a goal that auto-continues this session. Use for a long-running direct human request (any wording
      or language), not single-turn work."
  - for: ["6e81df3177"]
    text: "Persist one goal that auto-continues this session. Use for a long-running direct human request (any
      wording or language), not single-turn work; refused for non-humans and subagents."
create_goal.objective:
  - {for: ["95b88c093c"], text: "Concrete, from that request."}
create_goal.max_goal_rounds:
  - {for: ["4d810e7c55"], text: "Positive integer cap."}
edit:
  - {for: ["e05987b905"], text: "Replace literal text in a UTF-8 file."}
edit.file_path:
  - {for: ["a20167e901"], text: "Give it first."}
  - {for: ["c0ebadc404"], text: ""}
edit.old_string:
  - {for: ["b4e166d3bd"], text: ""}
  - {for: ["db6d9df5df"], text: "Must match exactly."}
edit.new_string:
  - {for: ["5d2eee4f12"], text: "Literal; empty deletes."}
edit.replace_all:
  - {for: ["9caff8843e"], text: "Default false: old_string must occur once."}
exit_plan_mode:
  - for: ["8f9888ade1", "9e8e174f8d"]
    text: "Plan mode only: submit the plan for review. Approval ends plan mode: carry it out. Else revise per the
      returned feedback and resubmit."
exit_plan_mode.plan:
  - {for: ["93f7a9d1c8"], text: "Complete markdown, starting with a # title."}
get_goal:
  - {for: ["89ac984977"], text: "Read the goal, with the id and revision for update_goal."}
  - for: ["285a354a17"]
    text: "Read the goal: id, revision, objective, phase, rounds, limit, blocker, whether armed. Call before
      updating it."
glob:
  - for: ["875a9fffd2"]
    text: "Find files (not directories), hidden and ignored too. First 100 by mtime; a longer list is saved to a
      reported file."
  - for: ["bafceafd48"]
    text: "Find files (not directories), hidden and ignored too, except VCS metadata. First 100 by mtime; a longer
      list is saved to a reported file."
glob.pattern:
  - {for: ["6e323c05b6"], text: "Without \"/\", matches basenames at any depth; add one to anchor."}
glob.path:
  - {for: ["24fd612f48"], text: "Directory. Defaults/relative to the workspace."}
grep:
  - for: ["9dcc3d278e", "f4d2e9b378"]
    text: "Search contents; lines are numbered, by file. Past 250 matches the list is saved to a reported file."
grep.pattern:
  - {for: ["307803eb2b"], text: "ripgrep regex."}
grep.path:
  - {for: ["c8d8b44112"], text: "File or directory. Defaults/relative to the workspace."}
grep.include:
  - {for: ["8170ba0b39"], text: "One glob ({a,b} ok); no list or negation."}
interrupt_agent:
  - for: ["8566c7eea7"]
    text: "Ask a descendant to stop, without waiting; its subagents run on. send_message can resume a local direct
      child; external ones end for good."
  - for: ["85c703146c"]
    text: "Ask a descendant to stop its current turn, without waiting (no-op if finished). It stays available;
      queued messages wait for a send_message; its subagents run on."
interrupt_agent.agent_id:
  - {for: ["84347e4b07", "9ea880e8d8"], text: ""}
job_kill:
  - {for: ["9f4410e05b"], text: "Request a job's cancellation."}
  - for: ["79f111cfc1"]
    text: "Request a job's cancellation; returns at once, and it is marked killed when it stops."
job_kill.job_id:
  - {for: ["6a3f828ed4"], text: ""}
job_kill.reason:
  - {for: ["7839eeccf8"], text: "Short; logged and forwarded."}
job_list:
  - {for: ["68a74ebf79"], text: "List your running and finished jobs."}
job_output:
  - {for: ["1c905f1cac"], text: "Read a job's new output, or its final result."}
  - {for: ["85b5e5cf93"], text: "Read a job's new output, or its final result, ending in [status: ...]."}
job_output.job_id:
  - {for: ["6a3f828ed4"], text: ""}
job_output.wait:
  - {for: ["34a4fe0892", "82369da955"], text: "Block until done or timeout (the job lives on). Default false."}
job_output.timeout_ms:
  - {for: ["892dce3556", "f810363843"], text: "With wait; capped."}
list_agents:
  - for: ["03e627450b"]
    text: "List your subagents: running or inactive (not working). Don't poll: you are notified. Continue one with
      send_message."
  - for: ["fe6992591b"]
    text: "List your continuable subagents; don't poll, you are told when one ends. running: working. idle: between
      turns, maybe awaiting its own agents. ready: stored and resumable, not a result to collect. send_message
      steers or wakes a direct child in any status, but can still fail. Unreadable ones appear as diagnostics.
      Deeper than depth 1: interrupt_agent only."
list_agents.scope:
  - for: ["e864172611"]
    text: "Default children (messageable in any status); deeper descendants take only interrupt_agent."
  - {for: ["fb90c4637c"], text: "Default children; descendants adds the whole tree, with parent and depth."}
read:
  - {for: ["69aec1893f"], text: "Read UTF-8 text, line-numbered."}
read.file_path:
  - {for: ["44f4872c85"], text: ""}
read.offset:
  - {for: ["6bad12e7cf"], text: "First line, from 1."}
read.limit:
  - {for: ["125ec0eccf"], text: "Lines; default 2000."}
read_image:
  - for: ["6e9c8c3d38"]
    text: "View a PNG/JPEG/WebP/GIF. Auto-downscaled: don't install libraries or make thumbnails to view one."
  - for: ["860f18aca0"]
    text: "View a PNG/JPEG/WebP/GIF (no extension needed, so don't copy or rename; the model must accept images).
      Auto-downscaled: don't install libraries or make thumbnails to view one. Small concurrent batches are
      fine."
read_image.file_path:
  - {for: ["2107e3af22"], text: ""}
send_message:
  - for: ["c528a0d737"]
    text: "Message an agent: a working one gets it next step, an idle one starts a turn. Returns delivery
      confirmation, not its answer."
  - for: ["24b988f9f4"]
    text: "Message an agent: a working one gets it next step, an idle one starts a turn. Returns delivery
      confirmation, not its answer. Failure means NOT delivered."
send_message.agent_id:
  - {for: ["90bac4aca4"], text: "Your direct continuable child; or your parent, if you are such a child."}
send_message.message:
  - {for: ["4916e41523"], text: ""}
skill:
  - for: ["8a19e33768", "2287663021"]
    text: "Load a skill's instructions, before acting on a task that names or clearly matches it."
skill.name:
  - {for: ["254788cd1c"], text: "Exactly as in the catalog."}
todo_write:
  - for: ["77aa0ffc06"]
    text: "Plan multi-step work (skip if trivial): one todo per step, before starting. Keep current ones in_progress
      (several only if parallel); mark each completed as soon as done."
  - for: ["203964618c"]
    text: "Plan multi-step work (skip if trivial): one todo per step, before starting. Until all are done keep one
      in_progress (several only if parallel); mark each completed the moment it is done."
todo_write.todos:
  - {for: ["949638f0e8"], text: "The COMPLETE list; replaces the last."}
todo_write.todos.content:
  - {for: ["57dcb7a6ba"], text: "Short imperative."}
todo_write.todos.status:
  - {for: ["ca8e4ce545"], text: ""}
update_goal:
  - for: ["1811db5183"]
    text: "Update the current goal. edit, pause, resume: only on a direct top-level human request. complete,
      blocked: also in auto-continuation; blocked is refused before the minimum rounds. You judge whether one
      condition persisted."
  - {for: ["db1edeb588"], text: "<1>"}
update_goal.goal_id:
  - {for: ["e6be7e02d2"], text: "From get_goal."}
update_goal.revision:
  - {for: ["3ecc2bb3ed"], text: "From get_goal."}
update_goal.action:
  - for: ["7dbdb84eb0"]
    text: "edit, pause, resume: only on a direct top-level human request. complete, blocked: also in
      auto-continuation; blocked is refused before the minimum rounds."
  - {for: ["9020c3bdae"], text: ""}
update_goal.objective:
  - {for: ["207e6bb6ad"], text: "edit only."}
update_goal.max_goal_rounds:
  - {for: ["4268e09942"], text: "edit only."}
update_goal.blocked_reason:
  - {for: ["118a72a041", "67f73681db"], text: "Required for blocked only: the concrete, persisting blocker."}
web_fetch:
  - {for: ["15b270b66c"], text: "Fetch an HTTP(S) URL as text."}
web_fetch.url:
  - {for: ["41c42226d6"], text: ""}
web_search:
  - for: ["ff9fe33906", "2b7bcfea25"]
    text: "Search the web for current information; returns source URLs, maybe a summary."
web_search.queries:
  - {for: ["aa14e73e7c", "989e0cbaf7"], text: "1–4; results are merged."}
write.file_path:
  - {for: ["5388dc3c4a"], text: "Give it before content."}
  - {for: ["a6ad98a81e"], text: ""}
write.content:
  - {for: ["09f2b9c9f7"], text: ""}
