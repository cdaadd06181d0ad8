import { render } from "preact";
import { Composer } from "./composer/composer";
import { Queue } from "./composer/queue";
import { connect, store, useTopic } from "./connection";
import { ControlBar } from "./control-bar";
import { Output } from "./output";
import { TaskBar } from "./task-bar";
import { Welcome } from "./welcome";

function Page() {
  useTopic("page");
  const { setup, title, state, generation, todoId, compose } = store;
  if (!setup) return null;
  return (
    <>
      <ControlBar title={title} />
      {title === undefined ? <Welcome model={setup.model} /> : <Output key={generation} resumable={setup.resumable} />}
      <footer>
        {todoId && <TaskBar key={`${generation}/${todoId}`} partId={todoId} />}
        <Queue messages={store.queue} />
        <Composer model={setup.model} busy={state.status !== "idle"} compose={compose} />
      </footer>
    </>
  );
}

render(<Page />, document.body);
connect();
