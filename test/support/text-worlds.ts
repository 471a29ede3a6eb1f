import { optionsOf } from "../../src/prompts/options.js";
import { scriptedModel } from "../../src/testing/index.js";

/** A model that gives the first option that a pattern matches, the patterns in order, and else the first of all. */
export const preferring = (...patterns) =>
  scriptedModel(({ schema, messages }) => {
    const options = optionsOf(schema);
    // Long options are listed by number.
    const lines = messages.at(-1).content.split("\n");
    const textOf = (option) =>
      lines.find((line) => line.startsWith(`${option}. `))?.slice(option.length + 2) ?? option;
    const matching = (pattern) => options.filter((each) => pattern.test(textOf(each)));
    return patterns.flatMap(matching)[0] ?? options[0];
  });

/** Stations to walk to, of which crates are shut. `goal` is a thing, whether it is to be polished, and its station. */
export function workshop(things, [wanted, isPolished, target]) {
  const stations = [
    "bench 1",
    "bench 2",
    "crate 1",
    "crate 2",
    "crate 3",
    "rack 1",
    "vault 1",
    "wheel 1",
  ];
  let [at, held, where, pried, polished] = [];
  const isShut = () => at?.startsWith("crate") && !pried.has(at);
  const here = () => Object.keys(where).filter((thing) => where[thing] === at);
  const view = () =>
    isShut() ? `The ${at} is shut.` : `The ${at} has ${here().join(", ") || "nothing"}.`;
  const sight = (text) => ({
    text,
    actions: [
      "whistle",
      ...stations.filter((each) => each !== at).map((each) => `walk to ${each}`),
      ...(isShut() ? [`pry ${at}`] : []),
      ...(at && !isShut()
        ? held
          ? [`leave ${held} in ${at}`]
          : here().map((each) => `lift ${each} off ${at}`)
        : []),
      ...(held && at === "wheel 1" ? [`polish ${held} on wheel 1`] : []),
    ],
    won: Object.keys(where).some(
      (thing) =>
        thing.startsWith(wanted) &&
        where[thing]?.startsWith(target) &&
        (!isPolished || polished.has(thing)),
    ),
  });
  const world = {
    resets: 0,
    reset() {
      world.resets++;
      [at, held, where, pried, polished] = [
        undefined,
        undefined,
        { ...things },
        new Set(),
        new Set(),
      ];
      return sight(`A workshop, with ${stations.join(", ")}.`);
    },
    step(action) {
      const [verb, name, number] = action.replace("walk to", "walk").split(" ");
      const thing = `${name} ${number}`;
      if (verb === "walk") at = thing;
      if (verb === "pry") pried.add(thing);
      if (verb === "polish") polished.add(thing);
      if (verb === "lift") [held, where[thing]] = [thing, undefined];
      if (verb === "leave") [held, where[thing]] = [undefined, at];
      return sight(/walk|pry/.test(verb) ? view() : `You ${action}.`);
    },
  };
  return world;
}

/** Rooms in a grid, by rows. Each way east has a gate that must be raised, which the offers do not show. */
export function grid(rows, gemRoom) {
  const ways = { north: [-1, 0], south: [1, 0], east: [0, 1], west: [0, -1] };
  let [y, x, raised] = [];
  const beyond = (way) => rows[y + ways[way][0]]?.[x + ways[way][1]];
  const sight = (
    text = `You stand in the ${rows[y][x]}.${rows[y][x] === gemRoom ? " A gem is here." : ""}`,
  ) => ({
    text,
    actions: [
      ...Object.keys(ways)
        .filter(beyond)
        .map((way) => `head ${way}`),
      ...(beyond("east") ? ["raise gate to east"] : []),
      ...(rows[y][x] === gemRoom ? ["grab gem"] : []),
    ],
  });
  return {
    reset() {
      [y, x, raised] = [0, 0, new Set()];
      return sight();
    },
    step(action) {
      const way = action.split(" ").at(-1);
      if (action === "grab gem") return { text: "Got it.", won: true };
      if (action.startsWith("raise")) return raised.add(rows[y][x]) && sight("Up it goes.");
      if (way === "east" && !raised.has(rows[y][x])) return sight("Bars block that.");
      [y, x] = [y + ways[way][0], x + ways[way][1]];
      return sight();
    },
  };
}

/** Rooms without numbers, each of which can be visited from any. A thing in a chest has the room "ROOM chest". */
export function farm(things, [wanted, target]) {
  const rooms = ["porch", "shed", "barn", "cellar", "loft", "orchard", "meadow"];
  let [at, held, isOpen] = [];
  const here = () =>
    Object.keys(things).filter(
      (thing) =>
        !held.includes(thing) && [at, isOpen.has(at) && `${at} chest`].includes(things[thing]),
    );
  const sight = (text) => ({
    text: `${text} You see ${here().join(" and ") || "nothing"}.`,
    actions: [
      ...rooms.map((room) => `visit ${room}`),
      ...(["barn", "loft"].includes(at) && !isOpen.has(at) ? ["unlatch chest"] : []),
      ...here().map((thing) => `pick up ${thing}`),
      ...(held.includes("spade")
        ? held.filter((each) => each !== "spade").map((each) => `sow ${each}`)
        : []),
    ],
  });
  return {
    reset() {
      [at, held, isOpen] = ["porch", [], new Set()];
      return sight("You are in the porch.");
    },
    step(action) {
      const [, verb, name] = /^(pick up|\w+) (.*)/.exec(action);
      if (verb === "sow")
        return { text: "Sown.", done: true, won: name === wanted && at === target };
      if (verb === "pick up") held.push(name);
      if (verb === "unlatch") isOpen.add(at);
      if (verb === "visit") at = name;
      return sight(verb === "visit" ? `You are in the ${at}.` : "Done.");
    },
  };
}
