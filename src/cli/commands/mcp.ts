import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { mcpServer } from "../../integrations/mcp.js";
import type { LessonOptions } from "../../memory/options.js";
import { detectModel } from "../../models/detect.js";
import { RUN_OPTIONS, type RunOptions } from "../../run/options.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { optionsFrom } from "../flag.js";
import { readArgument } from "../inputs.js";
import { interruptible } from "../interrupt.js";
import { criticOf } from "../roles.js";
import { withStore } from "../stores.js";

export async function mcp({ flags }: CommandInput): Promise<number> {
  const options = optionsFrom<RunOptions<unknown>>(RUN_OPTIONS, flags);
  const criteria = flags.rubric && (await readArgument(flags.rubric, "rubric"));
  const settings = {
    options,
    lessons: (options.lessons || {}) as LessonOptions,
    model: async () => flags.model ?? (await detectModel()).model,
    critic: criticOf(flags, criteria),
    criticNeedsModel: Boolean(criteria),
  };
  await withStore(
    flags,
    (store) =>
      interruptible(async (signal) => {
        const server = mcpServer({ ...settings, store });
        await server.connect(new StdioServerTransport());
        await once(process.stdin, "end", { signal }).catch(() => {});
        await server.close();
      }),
    true,
  );
  return EXIT.passed;
}
