export {
  type MiddlewareOptions,
  type MiddlewareSubmission,
  NotPassedError,
  type ReflexionMiddleware,
  reflexionMiddleware,
} from "./middleware.js";
