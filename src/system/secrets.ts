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

/** Such a variable names a field, if it holds plain words. Some services call a secret their primary key. */
const FIELD_NAME =
  /(^|_)(SORT|ORDER|GROUP|JOIN|PARTITION|SHARD|RANGE|INDEX|PRIMARY|FOREIGN|UNIQUE|ROUTING|CACHE)_KEY$/i;
const PLAIN_WORDS = /^[A-Za-z][a-z]+([_.,:-][a-z]+|[A-Z][a-z]+)*$/;

/** The password of a URL: after its user, where that is no port; as a parameter; or in Oracle's form. */
const URL_PASSWORD = new RegExp(
  [
    String.raw`(?<=:\/\/[^\s:/"[]{0,256}:)(?!(?:\d+|\$?\{\w*\})(?:[/',;]|\?\w+=))(?:(?!:\/\/|"[,:\]}])[^\s@])+(?:@[^\s@/"',]*)*(?=@)`,
    String.raw`(?<=[?&;]\w{0,20}(?:password|passwd|pwd)=)(?:\[[^\]\n]{1,200}\]|[^\s&;"']+)`,
    String.raw`(?<=jdbc:oracle:\w{1,8}:\w{1,128}\/)[^\s@]+(?=@)`,
  ].join("|"),
  "gi",
);
/** What stands in a password's place: a variable, a gap in a template, or one of our marks. */
const PLACEHOLDER = /^(\$[A-Z_]+|\$?\{.*\}|<.*>|\[.*\]|%s|\*+)$/;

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

type Secret = [mark: string, secret: string];

/** A password as its URL has it, and as a program may print it. */
function spellings(label: string, password: string): Secret[] {
  const decoded =
    new URLSearchParams(`p=${password.replace(/[+&]/g, encodeURIComponent)}`).get("p") ?? "";
  return [
    [`[${label}]`, password],
    [`[${label}, decoded]`, decoded],
    [`[${label}, encoded]`, encodeURIComponent(decoded)],
  ];
}

/** All that may be secret among the variables, longest first, each with the mark that stands for it. */
function secrets(): Secret[] {
  return Object.entries(variables())
    .flatMap(([name, raw = ""]): Secret[] => {
      const passwords = (raw.match(URL_PASSWORD) ?? []).flatMap((password, index) =>
        spellings(`${name} password${index > 0 ? ` ${index + 1}` : ""}`, password),
      );
      const isSecret =
        SECRET_NAME.test(name) && !PLACE_NAME.test(name) && !/^[~.]?\/[\w./-]+\.\w+$/.test(raw);
      return isSecret ? [[`[${name}]`, raw.trim()], ...passwords] : passwords;
    })
    .sort(([, a], [, b]) => b.length - a.length);
}

function isOrdinaryText([mark, secret]: Secret): boolean {
  if (secret.length < MIN_KEY_LENGTH || USUAL_WORDS.test(secret)) return true;
  return FIELD_NAME.test(mark.slice(1, -1)) && PLAIN_WORDS.test(secret);
}

/** `unknown` gives what to show for a URL's password that no variable holds. */
function hider(unknown: (password: string) => string): (text: string) => string {
  const known = secrets();
  const distinctive = known.filter((secret) => !isOrdinaryText(secret));
  const markFor = (password: string): string =>
    PLACEHOLDER.test(password)
      ? password
      : (known.find(([, secret]) => secret === password)?.[0] ?? unknown(password));
  return (text) =>
    distinctive
      .reduce(
        (shown, [mark, secret]) => shown.replaceAll(secret, () => mark),
        withoutProxyLogins(text),
      )
      .replace(URL_PASSWORD, markFor);
}

/** Hides the variables' secrets and the password of any URL, in text that is to be stored, shown or sent. */
export const redact = (text: string): string => redactor()(text);

/** As `redact`, for many texts: the variables are read once. */
export const redactor = (): ((text: string) => string) => hider(() => "[password]");

/** A command of the user's as it is to be stored. Only what `withSecrets` can put back is hidden. */
export const withoutSecrets = (command: string): string => hider((password) => password)(command);

/** A command of the user's that was stored with its secrets hidden, as it is to be run. */
export function withSecrets(command: string): string {
  return secrets().reduce((line, [mark, secret]) => line.replaceAll(mark, () => secret), command);
}
