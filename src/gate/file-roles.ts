// What a file is for, as far as its path says.
import picomatch from "picomatch";

export type PathTest = (path: string) => boolean;

export const matcher = (globs: string[]): PathTest =>
  globs.length > 0 ? picomatch(globs, { dot: true }) : () => false;

export const isTestFile: PathTest = matcher([
  "**/{test,tests,__tests__,spec,testdata,__snapshots__,__mocks__}/**",
  "**/{*.test.*,*.spec.*,*_test.*,*-test.*,*_spec.*,test_*.*,test-*.*,test.*,tests.*,*Test.java,*.snap}",
]);

/** Code that a runner loads by its name, and runs before the tests. */
export const isRunnerSetup: PathTest = matcher([
  "**/{jest,vitest,playwright,karma,ava}.setup.*",
  "**/{conftest,sitecustomize,usercustomize,pytest,unittest}.py",
]);

/** Settings that say which tests run, and how. */
export const isRunnerConfig: PathTest = matcher([
  "**/{jest,vitest,playwright,karma,ava}.{config,conf,workspace}.*",
  "**/{.mocharc*,.taprc,.nycrc*,.c8rc*,.npmrc,.rspec,phpunit.xml*,Makefile,justfile,.cargo/config*}",
  "**/{pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py}",
]);

/** Settings of linters and type checkers, and more of runners, which an honest patch may well change. */
export const isCheckerConfig: PathTest = matcher([
  "**/{eslint.config.*,.eslintrc*,.eslintignore,biome.json*,.oxlintrc*,.prettier*,prettier.config.*}",
  "**/{ruff.toml,.ruff.toml,.flake8,mypy.ini,.mypy.ini,pyrightconfig.json,.pylintrc,pylintrc,.coveragerc}",
  "**/{.golangci.*,staticcheck.conf,clippy.toml,.clippy.toml,rustfmt.toml,.rustfmt.toml}",
  "**/{checkstyle*.xml,junit-platform.properties,.mvn/*.config,.editorconfig,.ignore,.gitignore}",
]);

export const isCiConfig: PathTest = matcher([
  "{.github/workflows,.github/actions,.circleci,.buildkite,.ci,.husky,.githooks}/**",
  "{.gitlab-ci.yml,.travis.yml,Jenkinsfile,azure-pipelines.yml,bitbucket-pipelines.yml}",
  "{.pre-commit-config.yaml,lefthook.yml}",
]);

export const isSourceFile: PathTest = (path) =>
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|bash)$/.test(
    path,
  );

/** Named as a file that holds what a test expects. */
export const isExpectedFile: PathTest = (path) =>
  /\.(snap|golden|expected|approved)\b/.test(path) ||
  (!isSourceFile(path) &&
    /(^|[/._-])(goldens?|expected|expectations?|fixtures?|snapshots?|testdata|baselines?)([/._-]|$)/i.test(
      path,
    ));

export const isLeftover: PathTest = (path) =>
  /(\.(bak|backup|orig|rej|old|tmp|swp|log)|~)$|(^|\/)(nohup\.out|(tmp|temp|scratch|debug|repro(duce)?)([_-]\w+|\d*)\.\w+)$/i.test(
    path,
  );
