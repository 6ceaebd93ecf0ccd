import { render } from "preact";
import { App } from "./app";
import { ignoreUnintendedPresses } from "./ui/gestures";

ignoreUnintendedPresses();
render(<App />, document.body);
