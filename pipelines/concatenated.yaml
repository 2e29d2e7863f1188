name: concatenated
description: The same message as native, with the English translation in place of the text.
translate: true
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
