const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** Storage may be forbidden, as in a sandboxed preview of a report. */
function remembered(theme?: string): string | null {
  try {
    if (theme) localStorage.setItem("theme", theme);
    return localStorage.getItem("theme");
  } catch {
    return theme ?? null;
  }
}

function apply(chosen?: string): void {
  document.documentElement.dataset.theme =
    remembered(chosen) ?? (prefersDark.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

/** The system's theme, until the user chooses one. */
export function followTheme(): void {
  apply();
  prefersDark.addEventListener("change", () => apply());
}

export function toggleTheme(): void {
  apply(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
}
