export const KEY_VARIABLES = {
  openai: "OPENAI_API_KEY",
  anthropic: "ANTHROPIC_API_KEY",
  google: "GEMINI_API_KEY",
  deepseek: "DEEPSEEK_API_KEY",
  openrouter: "OPENROUTER_API_KEY",
  compat: "COMPAT_API_KEY",
  ollama: "OLLAMA_API_KEY",
  hub: "HF_TOKEN",
} as const;

export type Service = keyof typeof KEY_VARIABLES;

/** Read when the usual variable is not set. */
const SECOND_VARIABLES: Partial<Record<Service, string>> = {
  google: "GOOGLE_GENERATIVE_AI_API_KEY",
};
const SECRET_NAME =
  /(KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|_PWD|_AUTH|_PAT)(_\d+|_BASE)?$|SECRET_|PASSWORD_/i;
/** Such a variable says where a secret is. */
const PLACE_NAME = /_(FILE|PATH|DIR|NAME|ID)$/i;

/** Shorter values are placeholders such as `none`, and hiding them would garble ordinary text. */
const MIN_KEY_LENGTH = 8;
/** The same goes for the passwords that development servers come with. */
const USUAL_WORDS = /^(postgres|password|localhost|development|production)$/;

/** A browser has none. */
const variables = (): NodeJS.ProcessEnv => globalThis.process?.env ?? {};

/** The variable that holds a service's key or, if none does, the one to set. */
export function keyVariableOf(service: Service): string {
  const names = [KEY_VARIABLES[service], SECOND_VARIABLES[service]];
  return names.find((name) => name && process.env[name]?.trim()) ?? KEY_VARIABLES[service];
}

export function keyFor(service: Service): string | undefined {
  return process.env[keyVariableOf(service)]?.trim() || undefined;
}

const PROXY_VARIABLES = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

function withoutProxyLogins(text: string): string {
  return PROXY_VARIABLES.reduce((shown, variable) => {
    const login = /[^/\s]+:.+@/.exec(variables()[variable]?.replace(/^\w+:\/\//, "") ?? "")?.[0];
    return login ? shown.replaceAll(login, `[${variable}]@`) : shown;
  }, text);
}

/** The secrets among the variables, longest first, each with the mark that stands for it. */
function secrets(): [mark: string, secret: string][] {
  return Object.entries(variables())
    .flatMap(([name, raw = ""]): [string, string][] => {
      const password = /^[a-z+]+:\/\/[^/:@\s]*:([^/\s]+)@/.exec(raw)?.[1];
      if (password) return [[`[${name} password]`, password]];
      const isSecret =
        SECRET_NAME.test(name) && !PLACE_NAME.test(name) && !/^[~.]?\/[\w./-]+\.\w+$/.test(raw);
      return isSecret ? [[`[${name}]`, raw.trim()]] : [];
    })
    .filter(([, secret]) => secret.length >= MIN_KEY_LENGTH && !USUAL_WORDS.test(secret))
    .sort(([, a], [, b]) => b.length - a.length);
}

/** Hides the values of variables that look like secrets, in text that is to be stored, shown or sent. */
export const redact = (text: string): string => redactor()(text);

/** As `redact`, for many texts: the variables are read once. */
export function redactor(): (text: string) => string {
  const known = secrets();
  return (text) =>
    known.reduce(
      (shown, [mark, secret]) => shown.replaceAll(secret, () => mark),
      withoutProxyLogins(text),
    );
}

/** A command of the user's that was stored with its secrets hidden, as it is to be run. */
export function withSecrets(command: string): string {
  return secrets().reduce((line, [mark, secret]) => line.replaceAll(mark, () => secret), command);
}
