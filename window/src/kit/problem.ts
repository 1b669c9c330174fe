/** What went wrong and what to do about it, as the host words it. */

export interface Problem {
  code: string;
  message: string;
  next: string;
}

export function problemOf(error: unknown): Problem {
  if (typeof error === "object" && error && "code" in error && "message" in error && "next" in error) {
    return error as Problem;
  }
  const message = error instanceof Error ? error.message : "Something went wrong in the window.";
  return { code: "window", message, next: "Try again, or reload the page." };
}
