workflow:
  id: weekly_kb
  description: Summarize what is new in a folder of notes and in feeds into this week's page, with links to it.
  inputs:
    folder:
      type: path
      default: workflows/samples/notes
      description: The folder of notes. Its subfolders are read too.
    feeds:
      type: array
      items: {type: string, pattern: "^https?://"}
      default: []
      description: The addresses of RSS or Atom feeds to read too.
    audience:
      type: string
      default: the team
      description: Who will read the digest.
    prompt_tokens:
      type: integer
      minimum: 1000
      default: 3000
      description: The most material in one prompt. The default fits the embedded model; raise it for a larger one.
  nodes:
    - id: notes
      plugin: files
      params:
        folder: ${input.folder}
        glob: "**/*.{md,markdown,txt,rst,adoc,org,pdf,docx,doc,html,htm}"
        exclude: [out/kb, out/reviews, node_modules]
        skip_unreadable: true

    - id: entries
      description: A feed that is down is reported, and the page is made without it.
      plugin: feed
      foreach: ${input.feeds}
      on_error: continue
      params:
        url: ${item}

    - id: sources
      plugin: python
      pure: true
      params:
        function: workflows/shared/sources.py:gather
        args:
          files: ${notes}
          feeds: ${input.feeds}
          entries: ${entries}

    - id: parts
      description: Leave out empty notes, and cut long ones into parts that fit a prompt.
      plugin: split
      params:
        text: ${sources}
        tokens: ${input.prompt_tokens}

    - id: news
      description: The parts that no earlier week's page covers.
      plugin: python
      pure: true
      params:
        function: workflows/shared/weeks.py:new_parts
        args:
          parts: ${parts}
          feeds: ${input.feeds}
          folder: ${input.folder}
          pages: out/kb
          week: ${run.now | date('%G-W%V')}

    - id: summaries
      description: A note whose summary is cut off or refused is listed without one, and does not hold up the page.
      plugin: llm
      foreach: ${news}
      cache: true
      params:
        template: summarize_note.md
        vars:
          text: ${item.text}
        default: ""

    - id: material
      description: The summaries, condensed only if together they do not fit a prompt. With none, the rest is skipped.
      plugin: condense
      when: ${summaries | length > 0}
      params:
        text: ${summaries | map(attribute='text') | list}
        focus: a weekly digest
        tokens: ${input.prompt_tokens}
        prompt_tokens: ${input.prompt_tokens}

    - id: draft
      plugin: llm
      cache: true
      params:
        template: weekly_digest.md
        vars:
          audience: ${input.audience}
          summaries: ${material.texts}

    - id: layout
      description: Put the digest and the links on a page. The links start from `path`.
      plugin: python
      pure: true
      params:
        function: workflows/shared/page.py:lay_out
        args:
          template: pages/weekly_kb.md
          path: out/kb/${run.now | date('%G-W%V')}.md
          title: ${run.now | date('%G-W%V')}
          body: ${draft.text}
          sources: ${news}
          summaries: ${summaries | map(attribute='text') | list}

    - id: publish
      plugin: write_file
      params:
        path: ${layout.path}
        content: ${layout.text}

    - id: index_page
      description: Only now, with the page written, do its parts count as covered.
      plugin: python
      pure: true
      params:
        function: workflows/shared/weeks.py:index
        args:
          parts: ${news}
          page: ${publish.path}
          template: pages/weekly_index.md
  outputs:
    page: ${publish.path}
    index: ${index_page.path}
