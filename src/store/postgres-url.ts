// Reads `sslmode` as psql does, where node-postgres has rules of its own.
import { userInfo } from "node:os";

/** The URLs to try, in order. In the modes `allow` and `prefer`, and with none, either kind of connection will do. */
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
      : mode === "prefer"
        ? ["require", "disable"]
        : mode && mode !== "allow"
          ? [mode]
          : ["disable", "require"];
  return modes.map((sslmode) => {
    const own = new URLSearchParams(parameters);
    own.set("sslmode", sslmode);
    own.set("uselibpqcompat", "true");
    return `${address}?${own.toString().replaceAll("+", "%20")}`;
  });
}

/** Whether the server turned a connection away only for being encrypted, or for not being. */
export function wantsOtherEncryption(error: unknown): boolean {
  return /does not support SSL|no encryption|SSL (off|required|encryption)|insecure|secure connection/i.test(
    `${error}`,
  );
}
