workflow:
  id: screen_resumes
  description: Score each CV against a requirement, draft a letter for a person to confirm, and write a one-page sheet.
  inputs:
    requirement:
      type: string
      pattern: '^REQ-[0-9]{4}$'
      default: REQ-1001
      description: REQ- and four digits, the name of a Markdown file in `requirements`.
    requirements:
      type: path
      default: workflows/samples/requirements
      description: The folder of requirements. Each has a title on its first line, and a list of criteria.
    folder:
      type: path
      default: workflows/samples/cvs
      description: The folder of CVs, one in each file.
    glob:
      type: string
      default: "**/*.{md,markdown,txt,pdf,docx,doc,html,htm}"
      description: Which of its files to screen.
    pass_mark:
      type: integer
      minimum: 0
      maximum: 100
      default: 60
      description: The lowest score that is invited.
    smtp:
      type: object
      properties: {url: {type: string}, sender: {type: string}, username: {type: string}}
      dependentRequired: {url: [sender], sender: [url], username: [url]}
      additionalProperties: false
      default: {}
      description: The mail server. Without it nothing is emailed. A username needs the secret SMTP_PASSWORD.
    tool_calling:
      type: string
      enum: [json, native]
      default: json
      description: json keeps a small model to the tools of its state.
  nodes:
    - id: job
      plugin: python
      params:
        function: workflows/shared/screening.py:read_requirement
        args:
          folder: ${input.requirements}
          name: ${input.requirement}

    - id: cvs
      description: Read the CVs, and mask ID numbers before any model sees them.
      plugin: python
      params:
        function: workflows/shared/screening.py:read_cvs
        args:
          folder: ${input.folder}
          glob: ${input.glob}
          id_number: &id_number '(?<!\d)(?:\d{6}[ -]?\d{4}[ -]?\d\d[ -]?\d\d[ -]?\d{3}[\dXxＸｘ]|\d{15}|\d{3}-\d\d-\d{4})(?!\d)'
          mask: &mask (ID withheld)

    - id: screen
      plugin: agent
      foreach: ${cvs.readable}
      on_error: continue
      params:
        template: screen_resume.md
        vars:
          job: ${job}
        tool_calling: ${input.tool_calling}
        max_steps: 24
        states:
          parse:
            description: Call parse_cv now.
            tools: [parse_cv]
            next: [extract]
            after: {parse_cv: extract}
          extract:
            description: Call extract_profile now, with facts from the CV.
            tools: [extract_profile]
            next: [match, parse]
            after: {extract_profile: match}
          match:
            description: Call match_requirement now. Say of each criterion whether the CV shows it.
            tools: [match_requirement]
            next: [score, extract]
            after: {match_requirement: score}
          score:
            description: Call score_candidate now.
            tools: [score_candidate]
            next: [draft, match]
            after: {score_candidate: draft}
          draft:
            description: Call draft_letter now, with the whole letter as text.
            tools: [draft_letter]
            next: [waiting_confirmation, score]
            after: {draft_letter: waiting_confirmation}
          waiting_confirmation:
            description: Call send_letter with the draft. If a person refuses it, go back to draft, or on to done.
            tools: [send_letter]
            next: [done, draft]
            after: {send_letter: done}
          done:
            description: 'The screening is finished. Do not use a tool. Reply with {"answer": "one sentence on the result"}.'
            next: [waiting_confirmation]
            final: true
        tools:
          - plugin: python
            effects: reads
            params:
              function: workflows/shared/screening.py:parse_cv
              args: {text: "${item.text}"}
          - plugin: python
            effects: reads
            params: {function: "workflows/shared/screening.py:extract_profile"}
          - plugin: python
            effects: reads
            params:
              function: workflows/shared/screening.py:match_requirement
              args: {leeway: 10}
            parameters: ${job.match_schema}
          - plugin: python
            effects: reads
            params:
              function: workflows/shared/screening.py:score_candidate
              args: {pass_mark: "${input.pass_mark}"}
            parameters:
              properties:
                score: &score {type: integer, minimum: 0, maximum: 100}
                reason: {type: string}
              required: [score, reason]
          - plugin: python
            effects: reads
            params: {function: "workflows/shared/screening.py:draft_letter"}
            parameters:
              properties:
                decision: &decision {enum: [invite, reject]}
                text: &text {type: string, minLength: 1}
              required: [decision, text]
          - plugin: python
            confirm: true  # the hard rule "no unconfirmed email"
            permissions: {fs.write: [out/screening]}
            params:
              function: workflows/shared/screening.py:send_letter
              args:
                subject: ${job.title} (${job.id})
                path: out/screening/${job.id}/letters/${item.name}.eml
                smtp: ${input.smtp}
            parameters:
              properties:
                to: {enum: "${item.addresses or ['']}"}
                score: *score
                decision: *decision
                text: *text
              required: [to, score, decision, text]
        rules:
          - {name: no_id_number, forbid: *id_number, mask: *mask}
          - name: no_score_without_match
            on: score_candidate
            expression: calls | selectattr('tool', 'eq', 'match_requirement') | list
            message: Go back to the state match, and call match_requirement first.
          - name: score_fits_match
            on: score_candidate
            expression: >-
              args.score >= (calls | selectattr('tool', 'eq', 'match_requirement') | list)[-1].result.lowest_score and
              args.score <= (calls | selectattr('tool', 'eq', 'match_requirement') | list)[-1].result.highest_score
            message: Keep between the lowest_score and highest_score of the match.
          - name: read_first
            on: match_requirement
            expression: calls | selectattr('tool', 'eq', 'parse_cv') | list
            message: Go back to the state parse, and call parse_cv first.
          - name: scored
            on: [draft_letter, send_letter, reply]
            expression: >-
              (calls | map(attribute='tool') | select('in', ['match_requirement', 'score_candidate']) | list)[-1:]
              == ['score_candidate']
            message: Go back to the state score, and call score_candidate first.
          - name: decision_fits_score
            on: draft_letter
            expression: args.decision == (calls | selectattr('tool', 'eq', 'score_candidate') | list)[-1].result.decision
            message: Use the decision that score_candidate gave.
          - name: one_letter
            on: send_letter
            expression: not calls | selectattr('tool', 'eq', 'send_letter') | list
            message: This candidate has a letter already. Move to done.
          - name: drafted
            on: send_letter
            expression: >-
              calls[-1].tool == 'draft_letter' and
              args.score == (calls | selectattr('tool', 'eq', 'score_candidate') | list)[-1].result.score
            message: Draft the letter first, and give the score that you recorded.
          - name: form_of_address
            level: soft
            on: [draft_letter, send_letter]
            require: '^\s*(Dear |尊敬的)'
            message: Begin with "Dear" and the name, or in Chinese with "尊敬的".
          - name: courteous
            level: soft
            on: [draft_letter, send_letter]
            require: '(?i)thank you for applying|感谢您的申请'
            message: Say "Thank you for applying", or in Chinese "感谢您的申请".

    - id: layout
      description: From the recorded tool calls, and never from what the model says that it did.
      plugin: python
      pure: true
      params:
        function: workflows/shared/screening.py:lay_out
        args:
          job: ${job}
          cvs: ${cvs}
          screenings: ${screen}
          pass_mark: ${input.pass_mark}

    - id: sheet
      plugin: write_file
      params:
        path: out/screening/${job.id}/sheet.md
        content: ${layout.text}

    - id: table
      plugin: write_table
      params:
        path: out/screening/${job.id}/all.csv
        rows: ${layout.rows}
  outputs:
    sheet: ${sheet.path}
    table: ${table.path}
