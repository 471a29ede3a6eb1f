export const KEY_VARIABLES = {
  openai: "OPENAI_API_KEY",
  anthropic: "ANTHROPIC_API_KEY",
  compat: "COMPAT_API_KEY",
  ollama: "OLLAMA_API_KEY",
  hub: "HF_TOKEN",
} as const;

/** Shorter values are placeholders such as `none`, and hiding them would garble ordinary text. */
const MIN_KEY_LENGTH = 8;

export function keyFor(service: keyof typeof KEY_VARIABLES): string | undefined {
  return process.env[KEY_VARIABLES[service]]?.trim() || undefined;
}

/** Hides the providers' keys in text from a server or a command, before it is stored or shown. */
export function redact(text: string): string {
  return Object.values(KEY_VARIABLES).reduce((shown, variable) => {
    const key = process.env[variable]?.trim() ?? "";
    return key.length < MIN_KEY_LENGTH ? shown : shown.replaceAll(key, `[${variable}]`);
  }, text);
}
