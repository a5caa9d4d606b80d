# This file marks the top of the project. With no models named here, a small embedded one is used.
#
# For another model, take the "# " off one of these blocks. Keys go in .env, as DEEPSEEK_API_KEY=...

# models:
#   default:
#     base_url: https://api.deepseek.com
#     model: deepseek-flash
#     api_key: ${secret.DEEPSEEK_API_KEY}

# models:
#   default:                                  # Ollama; vLLM, LM Studio and llama-server differ only in the port
#     base_url: http://127.0.0.1:11434/v1
#     model: qwen3:14b

# models:
#   default:                                  # a quicker first try: a 724 MB download, and more mistakes
#     provider: embedded
#     model: HuggingFaceTB/SmolLM2-360M-Instruct

# Workflows may read and write this folder and reach public web addresses. Anything more is listed here.

# permissions:
#   fs.read: [~/notes]
#   fs.write: [~/wiki]
#   network.http: [127.0.0.1]
#   shell.exec: [git]
