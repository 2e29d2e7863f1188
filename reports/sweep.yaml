# Both published models on the Spanish cases, each as its own translator.
sweep:
  models:
    - {model: "local:HuggingFaceTB/SmolLM3-3B", params: {enable_thinking: false}}
    - local:ibm-granite/granite-3.3-2b-instruct
  translators: [self]
params: {dtype: float32}
locales: [es]
sets: [injection, benign]
