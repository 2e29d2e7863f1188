name: cleaned
description: The same message as native, with the text rewritten in clear, correct wording in its own language.
translate: false
rewrite: true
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
