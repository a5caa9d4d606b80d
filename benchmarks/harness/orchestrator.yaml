models:
  default: {provider: embedded, model: HuggingFaceTB/SmolLM2-1.7B-Instruct, tool_calling: native}
