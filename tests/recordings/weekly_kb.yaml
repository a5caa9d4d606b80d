# A recorded run, for `orchestrator test`. Edit only `assert`; `orchestrator export` writes the rest.
format: 1
assert: []
workflow: weekly_kb
file: workflows/weekly_kb.yaml
runs:
- 3a587b3c
now: '2027-01-02T14:50:26+00:00'
outputs:
  page: out/kb/2026-W53.md
  index: out/kb/index.md
nodes:
  notes:
    status: succeeded
    inputs:
      exclude:
      - out/kb
      - out/reviews
      - node_modules
      folder: workflows/samples/notes
      glob: '**/*.{md,markdown,txt,rst,adoc,org,pdf,docx,doc,html,htm}'
      skip_unreadable: true
    effects:
    - kind: list_files
      request:
        folder: workflows/samples/notes
        glob:
        - '**/*.{md,markdown,txt,rst,adoc,org,pdf,docx,doc,html,htm}'
        exclude:
        - out/kb
        - out/reviews
        - node_modules
      result:
      - workflows/samples/notes/checkout-incident.md
      - workflows/samples/notes/meetings/release-planning.md
      - workflows/samples/notes/search-speed.md
      - workflows/samples/notes/support.txt
    - kind: read_files
      request:
        paths:
        - workflows/samples/notes/checkout-incident.md
        - workflows/samples/notes/meetings/release-planning.md
        - workflows/samples/notes/search-speed.md
        - workflows/samples/notes/support.txt
        skip_unreadable: true
        extract: true
      result:
      - path: workflows/samples/notes/checkout-incident.md
        name: checkout-incident.md
        text: |
          # Checkout outage on Tuesday

          Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
          About 310 orders failed. No customer was charged twice.

          The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

          Next step: the platform team will automate certificate renewal by 15 March.
        digest: d9edeef2b7dadaef23e865b12647fe6acb1feb8abecc7fa826070292f433dfe9
        modified: '2027-01-02T14:50:26+00:00'
      - path: workflows/samples/notes/meetings/release-planning.md
        name: release-planning.md
        text: |
          # Release planning

          Present: product manager, mobile lead, test lead.

          - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
          - Dark mode is finished and will ship in version 2.4.
          - Gift cards are postponed to version 2.5.
          - The test lead will recruit 50 beta testers by Friday.
        digest: 3136a9fa5ec2f85eeb6dc0e9ca012843cb1baec2d0b3db1451a6a80fc5f52ed1
        modified: '2027-01-02T14:50:26+00:00'
      - path: workflows/samples/notes/search-speed.md
        name: search-speed.md
        text: |
          # Faster product search

          We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

          Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
        digest: 0f682e351121256345ab002506e3d3a56202699b3850eb6f38c2282133065f62
        modified: '2027-01-02T14:50:26+00:00'
      - path: workflows/samples/notes/support.txt
        name: support.txt
        text: |
          Support this week

          We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
          Customers say that they cannot find the tracking link in the confirmation email.

          The support lead asked the design team to move the tracking link to the top of that email.
        digest: 1babe7ff6d80194272930bb27acd3a32306e1597d3e8c2da4c1f371eace59abe
        modified: '2027-01-02T14:50:26+00:00'
    output:
    - path: workflows/samples/notes/checkout-incident.md
      name: checkout-incident.md
      text: |
        # Checkout outage on Tuesday

        Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
        About 310 orders failed. No customer was charged twice.

        The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

        Next step: the platform team will automate certificate renewal by 15 March.
      digest: d9edeef2b7dadaef23e865b12647fe6acb1feb8abecc7fa826070292f433dfe9
      modified: '2027-01-02T14:50:26+00:00'
    - path: workflows/samples/notes/meetings/release-planning.md
      name: release-planning.md
      text: |
        # Release planning

        Present: product manager, mobile lead, test lead.

        - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
        - Dark mode is finished and will ship in version 2.4.
        - Gift cards are postponed to version 2.5.
        - The test lead will recruit 50 beta testers by Friday.
      digest: 3136a9fa5ec2f85eeb6dc0e9ca012843cb1baec2d0b3db1451a6a80fc5f52ed1
      modified: '2027-01-02T14:50:26+00:00'
    - path: workflows/samples/notes/search-speed.md
      name: search-speed.md
      text: |
        # Faster product search

        We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

        Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
      digest: 0f682e351121256345ab002506e3d3a56202699b3850eb6f38c2282133065f62
      modified: '2027-01-02T14:50:26+00:00'
    - path: workflows/samples/notes/support.txt
      name: support.txt
      text: |
        Support this week

        We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
        Customers say that they cannot find the tracking link in the confirmation email.

        The support lead asked the design team to move the tracking link to the top of that email.
      digest: 1babe7ff6d80194272930bb27acd3a32306e1597d3e8c2da4c1f371eace59abe
      modified: '2027-01-02T14:50:26+00:00'
  entries:
    status: succeeded
  sources:
    status: succeeded
    uses:
      function workflows/shared/sources.py:gather: f1547d5383711cf1
    inputs:
      args:
        files:
        - path: workflows/samples/notes/checkout-incident.md
          name: checkout-incident.md
          text: |
            # Checkout outage on Tuesday

            Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
            About 310 orders failed. No customer was charged twice.

            The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

            Next step: the platform team will automate certificate renewal by 15 March.
          digest: d9edeef2b7dadaef23e865b12647fe6acb1feb8abecc7fa826070292f433dfe9
          modified: '2027-01-02T14:50:26+00:00'
        - path: workflows/samples/notes/meetings/release-planning.md
          name: release-planning.md
          text: |
            # Release planning

            Present: product manager, mobile lead, test lead.

            - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
            - Dark mode is finished and will ship in version 2.4.
            - Gift cards are postponed to version 2.5.
            - The test lead will recruit 50 beta testers by Friday.
          digest: 3136a9fa5ec2f85eeb6dc0e9ca012843cb1baec2d0b3db1451a6a80fc5f52ed1
          modified: '2027-01-02T14:50:26+00:00'
        - path: workflows/samples/notes/search-speed.md
          name: search-speed.md
          text: |
            # Faster product search

            We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

            Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
          digest: 0f682e351121256345ab002506e3d3a56202699b3850eb6f38c2282133065f62
          modified: '2027-01-02T14:50:26+00:00'
        - path: workflows/samples/notes/support.txt
          name: support.txt
          text: |
            Support this week

            We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
            Customers say that they cannot find the tracking link in the confirmation email.

            The support lead asked the design team to move the tracking link to the top of that email.
          digest: 1babe7ff6d80194272930bb27acd3a32306e1597d3e8c2da4c1f371eace59abe
          modified: '2027-01-02T14:50:26+00:00'
        feeds: []
        entries: []
      function: workflows/shared/sources.py:gather
    output:
    - path: workflows/samples/notes/checkout-incident.md
      text: |
        # Checkout outage on Tuesday

        Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
        About 310 orders failed. No customer was charged twice.

        The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

        Next step: the platform team will automate certificate renewal by 15 March.
    - path: workflows/samples/notes/meetings/release-planning.md
      text: |
        # Release planning

        Present: product manager, mobile lead, test lead.

        - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
        - Dark mode is finished and will ship in version 2.4.
        - Gift cards are postponed to version 2.5.
        - The test lead will recruit 50 beta testers by Friday.
    - path: workflows/samples/notes/search-speed.md
      text: |
        # Faster product search

        We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

        Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
    - path: workflows/samples/notes/support.txt
      text: |
        Support this week

        We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
        Customers say that they cannot find the tracking link in the confirmation email.

        The support lead asked the design team to move the tracking link to the top of that email.
  parts:
    status: succeeded
    inputs:
      text:
      - path: workflows/samples/notes/checkout-incident.md
        text: |
          # Checkout outage on Tuesday

          Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
          About 310 orders failed. No customer was charged twice.

          The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

          Next step: the platform team will automate certificate renewal by 15 March.
      - path: workflows/samples/notes/meetings/release-planning.md
        text: |
          # Release planning

          Present: product manager, mobile lead, test lead.

          - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
          - Dark mode is finished and will ship in version 2.4.
          - Gift cards are postponed to version 2.5.
          - The test lead will recruit 50 beta testers by Friday.
      - path: workflows/samples/notes/search-speed.md
        text: |
          # Faster product search

          We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

          Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
      - path: workflows/samples/notes/support.txt
        text: |
          Support this week

          We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
          Customers say that they cannot find the tracking link in the confirmation email.

          The support lead asked the design team to move the tracking link to the top of that email.
      tokens: 3000
    output:
    - path: workflows/samples/notes/checkout-incident.md
      text: |
        # Checkout outage on Tuesday

        Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
        About 310 orders failed. No customer was charged twice.

        The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

        Next step: the platform team will automate certificate renewal by 15 March.
      heading: Checkout outage on Tuesday
    - path: workflows/samples/notes/meetings/release-planning.md
      text: |
        # Release planning

        Present: product manager, mobile lead, test lead.

        - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
        - Dark mode is finished and will ship in version 2.4.
        - Gift cards are postponed to version 2.5.
        - The test lead will recruit 50 beta testers by Friday.
      heading: Release planning
    - path: workflows/samples/notes/search-speed.md
      text: |
        # Faster product search

        We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

        Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
      heading: Faster product search
    - path: workflows/samples/notes/support.txt
      text: |
        Support this week

        We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
        Customers say that they cannot find the tracking link in the confirmation email.

        The support lead asked the design team to move the tracking link to the top of that email.
      heading: ''
  news:
    status: succeeded
    uses:
      function workflows/shared/weeks.py:new_parts: f9be5e20c7430f46
    inputs:
      args:
        parts:
        - path: workflows/samples/notes/checkout-incident.md
          text: |
            # Checkout outage on Tuesday

            Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
            About 310 orders failed. No customer was charged twice.

            The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

            Next step: the platform team will automate certificate renewal by 15 March.
          heading: Checkout outage on Tuesday
        - path: workflows/samples/notes/meetings/release-planning.md
          text: |
            # Release planning

            Present: product manager, mobile lead, test lead.

            - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
            - Dark mode is finished and will ship in version 2.4.
            - Gift cards are postponed to version 2.5.
            - The test lead will recruit 50 beta testers by Friday.
          heading: Release planning
        - path: workflows/samples/notes/search-speed.md
          text: |
            # Faster product search

            We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

            Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
          heading: Faster product search
        - path: workflows/samples/notes/support.txt
          text: |
            Support this week

            We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
            Customers say that they cannot find the tracking link in the confirmation email.

            The support lead asked the design team to move the tracking link to the top of that email.
          heading: ''
        feeds: []
        folder: workflows/samples/notes
        pages: out/kb
        week: 2026-W53
      function: workflows/shared/weeks.py:new_parts
    effects:
    - kind: read_text
      request:
        path: out/kb/weeks.json
      result:
        content: null
        digest: absent
    output:
    - path: workflows/samples/notes/checkout-incident.md
      text: |
        # Checkout outage on Tuesday

        Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
        About 310 orders failed. No customer was charged twice.

        The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

        Next step: the platform team will automate certificate renewal by 15 March.
      heading: Checkout outage on Tuesday
    - path: workflows/samples/notes/meetings/release-planning.md
      text: |
        # Release planning

        Present: product manager, mobile lead, test lead.

        - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
        - Dark mode is finished and will ship in version 2.4.
        - Gift cards are postponed to version 2.5.
        - The test lead will recruit 50 beta testers by Friday.
      heading: Release planning
    - path: workflows/samples/notes/search-speed.md
      text: |
        # Faster product search

        We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

        Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
      heading: Faster product search
    - path: workflows/samples/notes/support.txt
      text: |
        Support this week

        We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
        Customers say that they cannot find the tracking link in the confirmation email.

        The support lead asked the design team to move the tracking link to the top of that email.
      heading: ''
  summaries:
    status: succeeded
  summaries[0]:
    status: succeeded
    uses:
      template summarize_note.md: 288df315a770d71d
    inputs:
      template: summarize_note.md
      vars:
        text: |
          # Checkout outage on Tuesday

          Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
          About 310 orders failed. No customer was charged twice.

          The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

          Next step: the platform team will automate certificate renewal by 15 March.
    effects:
    - kind: chat
      request:
        model: default
        messages:
        - role: user
          content: |-
            <note>
            # Checkout outage on Tuesday

            Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
            About 310 orders failed. No customer was charged twice.

            The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

            Next step: the platform team will automate certificate renewal by 15 March.

            </note>

            Summarize the note above in two or three sentences, in the same language as the note. Keep its most important numbers, dates and decisions. Use only what the note says. Reply with the summary only.
      result:
        text: Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders
          failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate
          renewal by 15 March.
        reasoning: ''
        tool_calls: []
        model: SmolLM2-1.7B-Instruct, embedded
        fallback: null
        fingerprint: e109dff38c734b4d
      tokens:
      - 155
      - 55
    output:
      text: Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders
        failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate
        renewal by 15 March.
      data: null
  summaries[1]:
    status: succeeded
    uses:
      template summarize_note.md: 288df315a770d71d
    inputs:
      template: summarize_note.md
      vars:
        text: |
          # Release planning

          Present: product manager, mobile lead, test lead.

          - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
          - Dark mode is finished and will ship in version 2.4.
          - Gift cards are postponed to version 2.5.
          - The test lead will recruit 50 beta testers by Friday.
    effects:
    - kind: chat
      request:
        model: default
        messages:
        - role: user
          content: |-
            <note>
            # Release planning

            Present: product manager, mobile lead, test lead.

            - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
            - Dark mode is finished and will ship in version 2.4.
            - Gift cards are postponed to version 2.5.
            - The test lead will recruit 50 beta testers by Friday.

            </note>

            Summarize the note above in two or three sentences, in the same language as the note. Keep its most important numbers, dates and decisions. Use only what the note says. Reply with the summary only.
      result:
        text: Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode
          is complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit
          50 beta testers by Friday.
        reasoning: ''
        tool_calls: []
        model: SmolLM2-1.7B-Instruct, embedded
        fallback: null
        fingerprint: e109dff38c734b4d
      tokens:
      - 159
      - 67
    output:
      text: Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is
        complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit
        50 beta testers by Friday.
      data: null
  summaries[2]:
    status: succeeded
    uses:
      template summarize_note.md: 288df315a770d71d
    inputs:
      template: summarize_note.md
      vars:
        text: |
          # Faster product search

          We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

          Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
    effects:
    - kind: chat
      request:
        model: default
        messages:
        - role: user
          content: |-
            <note>
            # Faster product search

            We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

            Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.

            </note>

            Summarize the note above in two or three sentences, in the same language as the note. Keep its most important numbers, dates and decisions. Use only what the note says. Reply with the summary only.
      result:
        text: We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
          Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next
          week.
        reasoning: ''
        tool_calls: []
        model: SmolLM2-1.7B-Instruct, embedded
        fallback: null
        fingerprint: e109dff38c734b4d
      tokens:
      - 124
      - 51
    output:
      text: We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
        Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next
        week.
      data: null
  summaries[3]:
    status: succeeded
    uses:
      template summarize_note.md: 288df315a770d71d
    inputs:
      template: summarize_note.md
      vars:
        text: |
          Support this week

          We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
          Customers say that they cannot find the tracking link in the confirmation email.

          The support lead asked the design team to move the tracking link to the top of that email.
    effects:
    - kind: chat
      request:
        model: default
        messages:
        - role: user
          content: |-
            <note>
            Support this week

            We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
            Customers say that they cannot find the tracking link in the confirmation email.

            The support lead asked the design team to move the tracking link to the top of that email.

            </note>

            Summarize the note above in two or three sentences, in the same language as the note. Keep its most important numbers, dates and decisions. Use only what the note says. Reply with the summary only.
      result:
        text: We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery.
          Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it
          to the top.
        reasoning: ''
        tool_calls: []
        model: SmolLM2-1.7B-Instruct, embedded
        fallback: null
        fingerprint: e109dff38c734b4d
      tokens:
      - 137
      - 53
    output:
      text: We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery.
        Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it
        to the top.
      data: null
  material:
    status: succeeded
    inputs:
      focus: a weekly digest
      prompt_tokens: 3000
      text:
      - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
        The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal
        by 15 March.
      - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete
        and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers
        by Friday.
      - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches
        with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
      - We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers
        are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
      tokens: 3000
    output:
      text: |-
        Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal by 15 March.

        Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers by Friday.

        We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.

        We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
      texts:
      - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
        The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal
        by 15 March.
      - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete
        and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers
        by Friday.
      - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches
        with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
      - We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers
        are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
  draft:
    status: succeeded
    uses:
      template weekly_digest.md: 1566822a53a1ca1b
    inputs:
      template: weekly_digest.md
      vars:
        audience: the team
        summaries:
        - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
          The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal
          by 15 March.
        - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete
          and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta
          testers by Friday.
        - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches
          with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        - We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers
          are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
    effects:
    - kind: chat
      request:
        model: default
        messages:
        - role: user
          content: |-
            <summary>
            Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal by 15 March.
            </summary>
            <summary>
            Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers by Friday.
            </summary>
            <summary>
            We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
            </summary>
            <summary>
            We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
            </summary>

            Write a weekly digest of the summaries above for the team, in the same language as the summaries. Write a bulleted list with one short bullet for each subject, and cover every subject. Use only facts from the summaries, and keep numbers and dates exact. Reply with the list only.
      result:
        text: |-
          • Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
          • The on-call engineer manually installed a new certificate by hand.
          • The platform team will automate certificate renewal by 15 March.
          • Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android.
          • Dark mode is complete and will be included in version 2.4.
          • Gift cards will be added in version 2.5.
          • The test lead will recruit 50 beta testers by Friday.
          • We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
          • Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
          • Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
        reasoning: ''
        tool_calls: []
        model: SmolLM2-1.7B-Instruct, embedded
        fallback: null
        fingerprint: e109dff38c734b4d
      tokens:
      - 327
      - 214
    output:
      text: |-
        • Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
        • The on-call engineer manually installed a new certificate by hand.
        • The platform team will automate certificate renewal by 15 March.
        • Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android.
        • Dark mode is complete and will be included in version 2.4.
        • Gift cards will be added in version 2.5.
        • The test lead will recruit 50 beta testers by Friday.
        • We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
        • Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        • Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
      data: null
  layout:
    status: succeeded
    uses:
      function workflows/shared/page.py:lay_out: c4ad9c161e894ac0
      template pages/weekly_kb.md: 60ea0ac51b6fcdbc
    inputs:
      args:
        template: pages/weekly_kb.md
        path: out/kb/2026-W53.md
        title: 2026-W53
        body: |-
          • Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
          • The on-call engineer manually installed a new certificate by hand.
          • The platform team will automate certificate renewal by 15 March.
          • Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android.
          • Dark mode is complete and will be included in version 2.4.
          • Gift cards will be added in version 2.5.
          • The test lead will recruit 50 beta testers by Friday.
          • We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
          • Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
          • Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
        sources:
        - path: workflows/samples/notes/checkout-incident.md
          text: |
            # Checkout outage on Tuesday

            Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
            About 310 orders failed. No customer was charged twice.

            The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

            Next step: the platform team will automate certificate renewal by 15 March.
          heading: Checkout outage on Tuesday
        - path: workflows/samples/notes/meetings/release-planning.md
          text: |
            # Release planning

            Present: product manager, mobile lead, test lead.

            - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
            - Dark mode is finished and will ship in version 2.4.
            - Gift cards are postponed to version 2.5.
            - The test lead will recruit 50 beta testers by Friday.
          heading: Release planning
        - path: workflows/samples/notes/search-speed.md
          text: |
            # Faster product search

            We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

            Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
          heading: Faster product search
        - path: workflows/samples/notes/support.txt
          text: |
            Support this week

            We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
            Customers say that they cannot find the tracking link in the confirmation email.

            The support lead asked the design team to move the tracking link to the top of that email.
          heading: ''
        summaries:
        - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
          The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal
          by 15 March.
        - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete
          and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta
          testers by Friday.
        - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches
          with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        - We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers
          are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
      function: workflows/shared/page.py:lay_out
    output:
      path: out/kb/2026-W53.md
      text: |
        # Weekly digest 2026-W53

        - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
        - The on-call engineer manually installed a new certificate by hand.
        - The platform team will automate certificate renewal by 15 March.
        - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android.
        - Dark mode is complete and will be included in version 2.4.
        - Gift cards will be added in version 2.5.
        - The test lead will recruit 50 beta testers by Friday.
        - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
        - Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        - Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.

        ## Sources

        - [checkout-incident.md](../../workflows/samples/notes/checkout-incident.md): Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal by 15 March.
        - [meetings/release-planning.md](../../workflows/samples/notes/meetings/release-planning.md): Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers by Friday.
        - [search-speed.md](../../workflows/samples/notes/search-speed.md): We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        - [support.txt](../../workflows/samples/notes/support.txt): We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
  publish:
    status: succeeded
    inputs:
      content: |
        # Weekly digest 2026-W53

        - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
        - The on-call engineer manually installed a new certificate by hand.
        - The platform team will automate certificate renewal by 15 March.
        - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android.
        - Dark mode is complete and will be included in version 2.4.
        - Gift cards will be added in version 2.5.
        - The test lead will recruit 50 beta testers by Friday.
        - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
        - Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        - Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.

        ## Sources

        - [checkout-incident.md](../../workflows/samples/notes/checkout-incident.md): Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal by 15 March.
        - [meetings/release-planning.md](../../workflows/samples/notes/meetings/release-planning.md): Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers by Friday.
        - [search-speed.md](../../workflows/samples/notes/search-speed.md): We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
        - [support.txt](../../workflows/samples/notes/support.txt): We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
      path: out/kb/2026-W53.md
    effects:
    - kind: write_file
      request:
        path: out/kb/2026-W53.md
        text: |
          # Weekly digest 2026-W53

          - Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing.
          - The on-call engineer manually installed a new certificate by hand.
          - The platform team will automate certificate renewal by 15 March.
          - Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android.
          - Dark mode is complete and will be included in version 2.4.
          - Gift cards will be added in version 2.5.
          - The test lead will recruit 50 beta testers by Friday.
          - We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms.
          - Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
          - Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.

          ## Sources

          - [checkout-incident.md](../../workflows/samples/notes/checkout-incident.md): Checkout was down for 42 minutes on Tuesday morning due to an expired TLS certificate, resulting in 310 orders failing. The on-call engineer manually installed a new certificate by hand. The platform team will automate certificate renewal by 15 March.
          - [meetings/release-planning.md](../../workflows/samples/notes/meetings/release-planning.md): Version 2.4 of the mobile app will be released on 24 March due to offline mode issues on Android. Dark mode is complete and will be included in version 2.4. Gift cards will be added in version 2.5. The test lead will recruit 50 beta testers by Friday.
          - [search-speed.md](../../workflows/samples/notes/search-speed.md): We added a database index on product names on Wednesday, reducing typical search times to 120 ms from 900 ms. Searches with spelling mistakes still yield no results, and the search team plans to implement fuzzy matching next week.
          - [support.txt](../../workflows/samples/notes/support.txt): We received 186 tickets this week, up from 140 last week, with the most common complaint being late delivery. Customers are having trouble finding the tracking link in the confirmation email, so the design team is moving it to the top.
      result: out/kb/2026-W53.md
    output:
      path: out/kb/2026-W53.md
  index_page:
    status: succeeded
    uses:
      function workflows/shared/weeks.py:index: 8f0fc661ad7ec101
      template pages/weekly_index.md: c339f3d283825a3f
    inputs:
      args:
        parts:
        - path: workflows/samples/notes/checkout-incident.md
          text: |
            # Checkout outage on Tuesday

            Checkout was down for 42 minutes on Tuesday morning because the TLS certificate of the payment gateway had expired.
            About 310 orders failed. No customer was charged twice.

            The renewal reminder had gone to a mailbox that nobody reads. The on-call engineer installed a new certificate by hand.

            Next step: the platform team will automate certificate renewal by 15 March.
          heading: Checkout outage on Tuesday
        - path: workflows/samples/notes/meetings/release-planning.md
          text: |
            # Release planning

            Present: product manager, mobile lead, test lead.

            - Version 2.4 of the mobile app moves from 10 March to 24 March, because offline mode still loses saved carts on Android.
            - Dark mode is finished and will ship in version 2.4.
            - Gift cards are postponed to version 2.5.
            - The test lead will recruit 50 beta testers by Friday.
          heading: Release planning
        - path: workflows/samples/notes/search-speed.md
          text: |
            # Faster product search

            We added a database index on product names on Wednesday. A typical search now takes 120 ms, down from 900 ms.

            Searches with a spelling mistake still find nothing. The search team will try fuzzy matching next week.
          heading: Faster product search
        - path: workflows/samples/notes/support.txt
          text: |
            Support this week

            We received 186 tickets, up from 140 last week. The most common complaint was late delivery, with 64 tickets.
            Customers say that they cannot find the tracking link in the confirmation email.

            The support lead asked the design team to move the tracking link to the top of that email.
          heading: ''
        page: out/kb/2026-W53.md
        template: pages/weekly_index.md
      function: workflows/shared/weeks.py:index
    effects:
    - kind: read_text
      request:
        path: out/kb/weeks.json
      result:
        content: null
        digest: absent
    - kind: write_file
      request:
        path: out/kb/weeks.json
        text: |
          {
           "2026-W53": {
            "sources": 4,
            "parts": [
             "2109bfd403fa6c2a",
             "04b026cfe0d91a91",
             "d50a3a734de882a1",
             "a2577880a494d82c"
            ],
            "entries": []
           }
          }
      result: out/kb/weeks.json
    - kind: list_files
      request:
        folder: out/kb
        glob:
        - '[0-9][0-9][0-9][0-9]-W[0-9][0-9].md'
        exclude: []
      result:
      - out/kb/2026-W53.md
    - kind: write_file
      request:
        path: out/kb/index.md
        text: |
          # Weekly digests

          - [2026-W53](2026-W53.md) (sources: 4)
      result: out/kb/index.md
    output:
      path: out/kb/index.md
sources:
  prompt_templates/pages/weekly_index.md: |
    ---
    description: The layout of the index of weekly_kb's pages. No model reads it, so change or translate its words freely.
    variables:
      weeks: The pages, newest first. Each has a link, and the number of its sources if that is known.
    ---
    # Weekly digests

    {% for week in weeks %}
    - {{ week.link }}{{ " (sources: %d)" % week.sources if week.sources else "" }}
    {% endfor %}
  prompt_templates/pages/weekly_kb.md: |
    ---
    description: The layout of the weekly_kb page. No model reads it, so change or translate its words freely.
    variables:
      title: The week, such as 2027-W09.
      body: The digest that the model wrote.
      sources: The notes and feed entries. Each has a link and a summary; a long one has parts, each with a heading and a summary.
    ---
    # Weekly digest {{ title }}

    {{ body }}

    ## Sources

    {% for source in sources %}
    {% if source.parts | length == 1 %}
    - {{ source.link }}: {{ source.summary }}
    {% else %}
    - {{ source.link }}
    {% for part in source.parts %}
      - **{{ part.heading or "Part " ~ loop.index }}**: {{ part.summary }}
    {% endfor %}
    {% endif %}
    {% endfor %}
  prompt_templates/summarize_note.md: |
    ---
    description: Summarizes one note for weekly_kb. After an edit here, every note is summarized again.
    variables:
      text: The words of one note. A long note comes in several parts, one at a time.
    ---
    <note>
    {{ text }}
    </note>

    Summarize the note above in two or three sentences, in the same language as the note. Keep its most important numbers, dates and decisions. Use only what the note says. Reply with the summary only.
  prompt_templates/weekly_digest.md: |
    ---
    description: Writes the digest at the top of the weekly_kb page. Try an edit with `orchestrator rerun --from draft`.
    variables:
      audience: Who will read the digest, such as "the team".
      summaries: The summaries of the notes. The lines from "for" to "endfor" are repeated for each one.
    ---
    {% for summary in summaries %}
    <summary>
    {{ summary }}
    </summary>
    {% endfor %}

    Write a weekly digest of the summaries above for {{ audience }}, in the same language as the summaries. Write a bulleted list with one short bullet for each subject, and cover every subject. Use only facts from the summaries, and keep numbers and dates exact. Reply with the list only.
  workflows/weekly_kb.yaml: |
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
          plugin: llm
          foreach: ${news}
          cache: true
          params:
            template: summarize_note.md
            vars:
              text: ${item.text}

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
