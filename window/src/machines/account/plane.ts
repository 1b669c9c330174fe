import { type OutputOf, useCall } from "../../api";
import "./account.css";

export type Plane = OutputOf<"plane">;
export type JoinRequest = Plane["requests"][number];

/** This machine's place on the control plane, kept up to date. */
export const usePlane = () => useCall("plane", {}, { refreshOn: ["link"] });
