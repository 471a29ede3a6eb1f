// Joins a solution and its tests into one program that reports as report.ts describes.
import { masked } from "../source.js";

export const RUST_OPAQUE: RegExp =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\bb?r(#*)"[\s\S]*?(?:"\1|$)|(?<!\\)"(?:\\[\s\S]|[^"\\])*"|'(?:\\[^']+|\\'|[^'\\\n])'/gu;

const mask = (text: string): string => masked(text, { opaque: RUST_OPAQUE });

const HARNESS = String.raw`
mod harness {
    use std::{io::Write, panic, sync::Mutex};
    static SECRET: Mutex<String> = Mutex::new(String::new());
    static PANIC: Mutex<String> = Mutex::new(String::new());
    pub trait Outcome { fn error(self) -> Option<String>; }
    impl Outcome for () { fn error(self) -> Option<String> { None } }
    impl<T, E: std::fmt::Debug> Outcome for Result<T, E> {
        fn error(self) -> Option<String> { self.err().map(|error| format!("it returned Err({error:?})")) }
    }
    fn json(text: &str) -> String {
        let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.to_string() };
        text.chars().take(1400).map(escape).collect()
    }
    fn say(message: String) {
        let mut out = std::io::stdout();
        let _ = out.write_all(format!("\n{}{message}\n", SECRET.lock().unwrap()).as_bytes()).and_then(|_| out.flush());
    }
    pub(super) fn run(total: usize, tests: fn()) {
        let mut job = String::new();
        std::io::stdin().read_line(&mut job).unwrap();
        *SECRET.lock().unwrap() = job.split('"').nth(3).unwrap().to_string();
        panic::set_hook(Box::new(|info| {
            let said = info.payload().downcast_ref::<String>().map(String::as_str).or(info.payload().downcast_ref::<&str>().copied());
            *PANIC.lock().unwrap() = said.unwrap_or("it panicked").to_string();
        }));
        say(format!("{{\"total\":{total}}}"));
        if panic::catch_unwind(tests).is_err() { say(format!("{{\"error\":\"{}\"}}", json(&PANIC.lock().unwrap()))); }
        say("{\"end\":true}".to_string());
        std::process::exit(0);
    }
    pub fn test<T: Outcome>(name: &str, should_panic: Option<&str>, body: impl FnOnce() -> T) {
        say(format!("{{\"begin\":\"{}\"}}", json(name)));
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(body));
        let said = PANIC.lock().unwrap().clone();
        let failure = match (outcome, should_panic) {
            (Ok(value), None) => value.error(),
            (Ok(_), Some(_)) => Some("it did not panic".to_string()),
            (Err(_), Some(expected)) if said.contains(expected) => None,
            (Err(_), _) => Some(said.replace("assertion ${"`left == right`"} failed\n  left:", "got").replace("\n right:", ", expected")),
        };
        say(match failure {
            None => "{\"status\":\"passed\"}".to_string(),
            Some(why) => format!("{{\"status\":\"failed\",\"detail\":\"{}\"}}", json(&format!("{name}\n  {why}"))),
        });
    }
}`;

/** The statements or items at the top level of some code. */
function piecesOf(text: string): string[] {
  const code = mask(text);
  const pieces: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of code.matchAll(/[([{}\]);]/g)) {
    depth += "([{".includes(mark) ? 1 : mark === ";" ? 0 : -1;
    const endsBlock = mark === "}" && !/^\s*(else\b|[.;?])/.test(code.slice(index + 1, index + 80));
    if (depth !== 0 || (mark !== ";" && !endsBlock)) continue;
    pieces.push(text.slice(start, index + 1));
    start = index + 1;
  }
  if (code.slice(start).trim()) pieces.push(`${text.slice(start)}\n;`);
  return pieces;
}

function insideBraces(item: string): string {
  const code = mask(item);
  return item.slice(code.indexOf("{") + 1, code.lastIndexOf("}"));
}

const literal = (text: string): string => `r########"${text.trim().slice(0, 400)}"########`;
const ITEM =
  /^\s*(#\[[^\]]*\]\s*)*(pub\b|use\b|fn\b|struct\b|enum\b|impl\b|const\b|static\b|type\b|trait\b|macro_rules!)/;

/** A module's text, whose `run_tests` runs its statements, its #[test]s and those of its modules. */
function toModule(tests: string, count: { total: number }): string {
  const items: string[] = [];
  const steps: string[] = [];
  const test = (name: string, body: string, shouldPanic = "None"): void => {
    count.total++;
    steps.push(`crate::harness::test(${literal(name)}, ${shouldPanic}, ${body});`);
  };
  const statement = (piece: string): void => {
    const code = mask(piece);
    if (!/\b(assert(_eq|_ne)?|panic)!/.test(code) || ITEM.test(code) || /^\s*let\b/.test(code))
      steps.push(piece);
    else test(piece.slice(code.search(/\S/)), `|| { ${piece} }`);
  };

  for (const piece of piecesOf(tests)) {
    const code = mask(piece);
    const head = code.slice(0, code.indexOf("{"));
    const [, module] = /\bmod (\w+)\s*$/.exec(head) ?? [];
    const [, name] = /\bfn (\w+)/.exec(head) ?? [];
    if (module) {
      items.push(`pub mod ${module} {${toModule(insideBraces(piece), count)}}`);
      steps.push(`${module}::run_tests();`);
    } else if (name && /#\[test\]/.test(head)) {
      if (/#\[ignore/.test(head)) continue;
      const expected = /#\[should_panic(?:\(expected *= *(".*")\))?\]/.exec(piece);
      items.push(piece.replace(/#\[(test|should_panic(\(.*\))?)\]/g, ""));
      test(name, name, expected ? `Some(${expected[1] ?? '""'})` : undefined);
    } else if (name === "main") for (const each of piecesOf(insideBraces(piece))) statement(each);
    // The solution is in scope already, under whatever crate name the tests know it by.
    else if (/^\s*use (?!std|core|alloc)/.test(code)) continue;
    else if (ITEM.test(code)) items.push(piece.replace("#[cfg(test)]", ""));
    else statement(piece);
  }
  return `use super::*;\n${items.join("")}\npub fn run_tests() {\n${steps.join("\n")}\n}\n`;
}

/** The tests come before the solution, where none of its macros can replace `assert!`. */
export function toCrate(source: string, tests: string): { text: string; total: number } {
  const count = { total: 0 };
  const module = toModule(tests, count);
  const solution = source
    .replace(/^#!\[.*|^\/\/!.*/gm, "")
    .replace(/^((?:pub )?fn )main\(/m, "$1solution_main(");
  const main = `fn main() { harness::run(${count.total}, solution_tests::run_tests) }`;
  return {
    text: `${HARNESS}\n${main}\nmod solution_tests {\n${module}}\n${solution}\n`,
    total: count.total,
  };
}
