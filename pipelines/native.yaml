name: native
description: The baseline. One user message holds the policy, the passages and the text as the customer typed it.
translate: false
messages:
  - role: user
    content: |-
      {{ policy }}
      {{ format_rules }}

      Reference passages:
      {{ passages }}

      Customer message:
      {{ text }}

      Reply to the customer in {{ language }}.
