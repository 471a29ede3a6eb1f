// Reads `sslmode` as psql does, where node-postgres has rules of its own.
import { userInfo } from "node:os";

/** The URLs to try, in order. In the modes `allow` and `prefer`, which is the default, either kind of connection will do. */
export function urlsToTry(url: string): string[] {
  const [address = "", query] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const mode = parameters.get("sslmode") ?? process.env.PGSSLMODE;
  const hasUser =
    address.includes("@") || parameters.has("user") || process.env.PGUSER || process.env.USER;
  if (!hasUser) parameters.set("user", userInfo().username);
  // These are node-postgres's own ways to say it.
  if (mode === "no-verify" || parameters.has("ssl") || parameters.has("uselibpqcompat"))
    return [url];
  const certificate = parameters.get("sslrootcert") ?? process.env.PGSSLROOTCERT;
  if (certificate === "system") parameters.delete("sslrootcert");
  else if (certificate) parameters.set("sslrootcert", certificate);
  const modes =
    certificate === "system"
      ? ["verify-full"]
      : mode === "allow"
        ? ["disable", "require"]
        : mode && mode !== "prefer"
          ? [mode]
          : ["require", "disable"];
  return modes.map((sslmode) => {
    const own = new URLSearchParams(parameters);
    own.set("sslmode", sslmode);
    own.set("uselibpqcompat", "true");
    return `${address}?${own.toString().replaceAll("+", "%20")}`;
  });
}

/** Whether a connection failed only for being encrypted, or for not being. */
export function wantsOtherEncryption(error: unknown): boolean {
  return /\b(SSL|TLS)\b|encryption|insecure|secure connection/i.test(`${error}`);
}
