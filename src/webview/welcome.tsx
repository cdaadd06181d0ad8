import type { PageCommand } from "../protocol/webview";
import { runCommand } from "./connection";
import { Icon } from "./controls";

function Offer({ command, icon, title, hint }: { command: PageCommand; icon: string; title: string; hint: string }) {
  return (
    <button type="button" class="offer" onClick={() => runCommand(command)}>
      <Icon name={icon} />
      <strong>{title}</strong>
      <span class="quiet">{hint}</span>
    </button>
  );
}

export function Welcome({ model }: { model: string | undefined }) {
  return (
    <main class="welcome">
      <h2>Find a bug, with proof</h2>
      <p class="quiet">
        {model
          ? "Ask about the code below, or put a piece of it to the test."
          : "Fuzz and Verify work with no model. Right-click in a file, or start here."}
      </p>
      <Offer command="fuzzFunction" icon="bug" title="Fuzz a Function" hint="Search for a crashing input" />
      <Offer command="verifyModule" icon="circuit-board" title="Verify a Module" hint="Simulate and check Verilog" />
      {!model && <Offer command="selectModel" icon="sparkle" title="Select Model" hint="For chat and deeper tests" />}
    </main>
  );
}
