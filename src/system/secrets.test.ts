import { afterEach, expect, test, vi } from "vitest";
import { redact, withoutSecrets, withSecrets } from "./secrets.js";

afterEach(() => vi.unstubAllEnvs());

const URLS = [
  ["postgresql+psycopg2://app:", "hunter2hunter2", "@db/shop"],
  ["redis://:", "abc", "@cache:6379"],
  ["postgres://postgres:", "postgres", "@db"],
  ["MySQL://ann@corp:", "p@ss#w", "@db/shop?to=a@b"],
  ["amqp://ann:", "ab/cd+ef", "@queue"],
  ["jdbc:postgresql://db/shop?user=ann&password=", "s3cret%21x", "&ssl=true"],
  ["jdbc:sqlserver://db:1433;user=ann;Password=", "s3cret", ";encrypt=true"],
  ["jdbc:oracle:thin:ann/", "tiger", "@db:1521/shop"],
];

test.each(URLS)("the password in %s… is hidden in any text", (before, password, after) => {
  expect(redact(`no "${before}${password}${after}"`)).toBe(`no "${before}[password]${after}"`);
});

test.each(URLS)("a stored command with %s… runs as it was given", (before, password, after) => {
  const line = `connect '${before}${password}${after}'`;
  expect(withSecrets(withoutSecrets(line))).toBe(line);
  vi.stubEnv("SHOP", before + password + after);
  const stored = `connect '${before}[SHOP password]${after}'`;
  expect([withoutSecrets(line), redact(line), withSecrets(stored)]).toEqual([stored, stored, line]);
});

test("a variable's passwords are hidden by themselves, in each spelling", () => {
  vi.stubEnv("SHOP", "pg://a:open%20sesame%21@one/x pg://b:second&word@two/y");
  const text = "open%20sesame%21 open sesame! second&word second%26word";
  expect(redact(text)).not.toMatch(/sesame|second/);
  expect(withSecrets(withoutSecrets(text))).toBe(text);
});

test.each([
  "http://localhost:3000/@vite/client",
  "http://[::1]:80/@a",
  "https://shop.example:8443?to=ann@shop.example",
  '{"url":"http://db:80","mail":"ann@shop.example"}',
  "file:///C:/node_modules/@types",
  "ssh://git@host:team/repo",
  "postgres://{user}:{password}@{host}",
  "postgres://app:$PGPASSWORD@db",
])("%s has no password", (text) => expect(redact(text)).toBe(text));

test("the name of a field is no secret, and a stored command gets it back", () => {
  vi.stubEnv("SORT_KEY", "created_at");
  vi.stubEnv("TABLE_PARTITION_KEY", "customerId");
  vi.stubEnv("COSMOS_PRIMARY_KEY", "C2y6yDjf5R");
  vi.stubEnv("SHOP_KEY", "open_sesame");
  expect(redact("created_at customerId C2y6yDjf5R open_sesame")).toBe(
    "created_at customerId [COSMOS_PRIMARY_KEY] [SHOP_KEY]",
  );
  expect(withSecrets("sort [SORT_KEY]")).toBe("sort created_at");
});
