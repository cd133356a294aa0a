# What the model is told about swarms and routed sub-agents. The tools are grouped by the setting that offers them.

tools:
  swarm_tools:
    - name: swarm_run
      description: Split a goal into independent slices and run a sub-agent on each, in parallel. Slices must not write
        the same file. Repeating a call joins its round or returns its report; it does not run the work twice.
      parameters:
        type: object
        required: [goal, tasks]
        properties:
          goal: {type: string, description: Every slice is told this.}
          tasks:
            type: array
            description: At most 64.
            items:
              type: object
              required: [title, prompt]
              properties:
                title: {type: string}
                prompt: {type: string, description: "Self-contained, naming the files that the slice owns."}
                model: {type: string, description: "model, or provider/model."}
          wait: {type: boolean, description: "Default true. With false, the report arrives later as a message."}
          rerun: {type: boolean, description: Run again although the same round succeeded or is running.}
    - name: swarm_status
      description: Show the progress and results of this conversation's swarms.
      parameters:
        type: object
        properties:
          id: {type: string, description: "A slice's id, for its whole output."}
    - name: swarm_control
      description: Cancel this conversation's slices (all, one, or those not yet started), or clear its finished rounds.
      parameters:
        type: object
        required: [action]
        properties:
          action: {type: string, enum: [cancel_all, cancel_unit, cancel_queued, clear]}
          id: {type: string, description: "The slice's id, for cancel_unit."}
  routed_tools:
    - name: subagent_routed
      description: Run a sub-agent on any preset, model or engine, with your permissions. A wrong preset or model is
        answered with the valid ones.
      parameters:
        type: object
        required: [prompt, description]
        properties:
          prompt: {type: string, description: "The task, self-contained unless you fork."}
          description: {type: string, description: A title of a few words.}
          preset: {type: string, description: Default yours.}
          model: {type: string, description: "Default yours, or the engine's."}
          provider: {type: string}
          max_depth: {type: integer, description: "Levels of sub-agents allowed, this one included. Default 3."}
          run_in_background: {type: boolean, description: "Default true: the result arrives later as a message."}
          fork: {type: boolean, description: Start from this conversation's finished turns.}
          continuable: {type: boolean, description: Allow later prompts through subagent_control.}
          engine: {type: string, enum: [dsh, codex, claude, codebuddy], description: Default dsh.}
    - name: subagent_control
      description: Read the progress of a subagent_routed child, stop it, or continue a continuable one in the background.
      parameters:
        type: object
        required: [action]
        properties:
          action: {type: string, enum: [status, stop, continue]}
          id: {type: string, description: "Without it, status lists all."}
          prompt: {type: string, description: For continue.}

stock_refusal: The user has switched this tool off in favour of subagent_routed. Call that, with fork true to share this
  conversation.

slice: |-
  You are one of {count} agents who share a folder and work towards this goal:
  {goal}

  Do only your slice. The others change other files meanwhile: leave their work alone. End with a short report of what
  you changed and checked, and what is left.

  Your slice: {title}
  {prompt}

review: |-
  Review the work of a group of agents. You took no part in it. Their goal:
  {goal}

  Their reports are claims: check them against the files, and run what checks you can. Change nothing. Begin your answer
  with PASS or FAIL, then list each defect with its file, and say what you could not check.

  {reports}
