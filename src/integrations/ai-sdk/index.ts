export {
  type MiddlewareOptions,
  NotPassedError,
  type ReflexionMiddleware,
  reflexionMiddleware,
} from "./middleware.js";
