workflow:
  id: write_review
  description: Write a review of a topic from a folder of sources, and revise it until a judge passes it.
  inputs:
    topic:
      type: string
      pattern: '\S'
      description: What the review is about, such as "What went wrong for customers this week".
    folder:
      type: path
      default: workflows/samples/notes
      description: The folder of sources. Its subfolders are read too.
    prompt_tokens:
      type: integer
      minimum: 1000
      default: 3000
      description: The most material in one prompt. The default fits the embedded model; raise it for a larger one.
  nodes:
    - id: collect
      plugin: files
      params:
        folder: ${input.folder}
        glob: "**/*.{md,markdown,txt,rst,adoc,org,pdf,docx,doc,html,htm}"
        exclude: [out/kb, out/reviews, node_modules]
        skip_unreadable: true

    - id: sources
      description: Leave out empty files, and stop if that is all there is.
      plugin: python
      pure: true
      params:
        function: workflows/shared/sources.py:with_text
        args:
          files: ${collect}
          folder: ${input.folder}

    - id: material
      description: The sources, condensed only if together they do not fit a prompt.
      plugin: condense
      params:
        text: ${sources | map(attribute='text') | list}
        focus: ${input.topic}
        tokens: ${input.prompt_tokens}
        prompt_tokens: ${input.prompt_tokens}

    - id: outline
      plugin: llm
      params:
        template: review_outline.md
        vars:
          topic: ${input.topic}
          sources: ${material.texts}
        schema:
          type: object
          properties:
            title: {type: string}
            headings: {type: array, items: {type: string}, minItems: 2, maxItems: 4}
          required: [title, headings]
          additionalProperties: false

    - id: draft
      plugin: llm
      foreach: ${outline.data.headings}
      params:
        template: review_section.md
        vars:
          topic: ${input.topic}
          heading: ${item}
          sources: ${material.texts}

    - id: polish
      plugin: llm
      params:
        template: review_polish.md
        vars:
          sections: ${outline.data.headings | zip(draft | map(attribute='text'))}

    - id: revise
      plugin: workflow
      repeat:
        until: ${revise.passed}
        max: 2
        keep_last: true
      params:
        name: shared/judge_and_rewrite
        inputs:
          topic: ${input.topic}
          text: ${previous.text if previous else polish.text}
          sources: ${material.texts}

    - id: layout
      description: Put the review and the links on a page. The links start from `path`.
      plugin: python
      pure: true
      params:
        function: workflows/shared/page.py:lay_out
        args:
          template: pages/write_review.md
          path: out/reviews/${run.now | date('%Y%m%d-%H%M%S')}-${input.topic | slug}.md
          title: ${outline.data.title}
          body: ${revise.text}
          caveat: ${'' if revise.passed else revise.feedback or 'none given'}
          sources: ${sources}

    - id: publish
      plugin: write_file
      params:
        path: ${layout.path}
        content: ${layout.text}
  outputs:
    page: ${publish.path}
    passed: ${revise.passed}
