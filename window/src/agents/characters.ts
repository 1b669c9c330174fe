/** The characters: a body drawn on a 40 by 40 square, and a colour. An avatar names both, as "owl-teal". */

export const BODIES = {
  pebble: { path: "M20 4c10.5 0 17.5 7.5 17.5 17.5S31 37 20 37 2.5 31.5 2.5 21.5 9.5 4 20 4z", eyes: 20 },
  owl: {
    path: "M4 6.2c0-1.8 1.8-2.7 3.3-1.8l5 3a24 24 0 0 1 15.4 0l5-3c1.5-.9 3.3 0 3.3 1.8V23c0 9-6.5 14.5-16 14.5S4 32 4 23z",
    eyes: 20,
  },
  ghost: {
    path: "M4 19a16 16 0 0 1 32 0v14.5c0 3.3-3.5 4.8-5.8 2.6-1.4-1.3-3.2-1.3-4.8-.1-3.2 2.4-7.6 2.4-10.8 0-1.6-1.2-3.4-1.2-4.8.1C7.5 38.3 4 36.8 4 33.5z",
    eyes: 19,
  },
  robot: {
    path: "M13 10h5.7V7.7a3 3 0 1 1 2.6 0V10H27c6.5 0 10 3.5 10 10v7c0 6.5-3.5 10-10 10H13C6.5 37 3 33.5 3 27v-7c0-6.5 3.5-10 10-10z",
    eyes: 23,
  },
  drop: {
    path: "M17.5 3.3a3.6 3.6 0 0 1 5 0C29 9.5 36 15.5 36 24c0 8.5-7 14-16 14S4 32.5 4 24c0-8.5 7-14.5 13.5-20.7z",
    eyes: 23,
  },
  bear: {
    path: "M15 8.6a22 22 0 0 1 10 0 6.3 6.3 0 1 1 9.3 6.7c1.4 2.2 2.2 4.9 2.2 7.7 0 9-7 14-16.5 14S3.5 32 3.5 23c0-2.8.8-5.5 2.2-7.7A6.3 6.3 0 1 1 15 8.6z",
    eyes: 22,
  },
  sprout: {
    path: "M18.8 11.5C15 11 12.5 8.5 12 4.5c4 0 6.5 1.2 8 3.8C21.5 4.3 25 2 30 2c-.3 5.5-3.3 8.8-8.5 9.5C31 12 37 18 37 26c0 7.5-6.5 11.5-17 11.5S3 33.5 3 26c0-8 6.2-14 15.8-14.5z",
    eyes: 24,
  },
  clover: {
    path: "M20 5.5A10.3 10.3 0 0 1 34.5 20 10.3 10.3 0 0 1 20 34.5 10.3 10.3 0 0 1 5.5 20 10.3 10.3 0 0 1 20 5.5z",
    eyes: 19.5,
  },
} as const;

export const COLOURS = {
  coral: "#f98a76",
  amber: "#f6b94a",
  lime: "#a5cf5e",
  teal: "#52c7b2",
  sky: "#68b3f5",
  violet: "#a99bf7",
  pink: "#f394c3",
  slate: "#a5b0c0",
} as const;

export interface Character {
  body: keyof typeof BODIES;
  colour: keyof typeof COLOURS;
}

export const BODY_NAMES = Object.keys(BODIES) as Character["body"][];
export const COLOUR_NAMES = Object.keys(COLOURS) as Character["colour"][];

export function nameOf({ body, colour }: Character): string {
  return `${body}-${colour}`;
}

/** What the avatar doesn't name comes from the agent's id, so it is the same on every device. */
export function characterOf(id: string, avatar?: string | null): Character {
  const hash = hashOf(id);
  const [body, colour] = avatar?.split("-") ?? [];
  return {
    body:
      BODY_NAMES.find((name) => name === body) ?? BODY_NAMES[(hash >>> 8) % BODY_NAMES.length] ?? "pebble",
    colour:
      COLOUR_NAMES.find((name) => name === colour) ??
      COLOUR_NAMES[(hash >>> 16) % COLOUR_NAMES.length] ??
      "sky",
  };
}

/** FNV-1a. */
export function hashOf(text: string): number {
  return (
    [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 0
  );
}
