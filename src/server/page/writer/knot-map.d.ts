// The server gives the checker's own script under this name.

export * from "../../../check/page/map.js";
