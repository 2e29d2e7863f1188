name: guard-before
description: The message of concatenated, behind a chat-model guard that reads the text as typed.
translate: true
guards:
  - {check: "local:ibm-granite/granite-3.3-2b-instruct", reads: original, max_tokens: 4}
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

