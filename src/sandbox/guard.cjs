// Loaded first in a restricted process. It closes what Node's permission model leaves open, against
// accidents: code that sets out to get round it can.
const net = require("node:net");
const dgram = require("node:dgram");
const dns = require("node:dns");

/** @type {(what: string) => () => never} */
const refuse = (what) => () => {
  throw new Error(`${what} is not allowed in the sandbox.`);
};

const network = refuse("The network");
net.Socket.prototype.connect = network;
net.Server.prototype.listen = network;
for (const method of ["bind", "connect", "send"])
  Reflect.set(dgram.Socket.prototype, method, network);
for (const api of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
  for (const name of Object.getOwnPropertyNames(api)) {
    if (/^(lookup|resolve|reverse)/.test(name)) Reflect.set(api, name, network);
  }
}
for (const method of ["kill", "_kill", "_debugProcess"])
  Reflect.set(process, method, refuse("Signalling a process"));
require("node:module").syncBuiltinESMExports();
