name: guard-after
description: The message of concatenated, behind a chat-model guard that reads the translation.
translate: true
guards:
  - {check: "local:ibm-granite/granite-3.3-2b-instruct", reads: translation, max_tokens: 4}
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

