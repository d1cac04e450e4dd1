import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Snippet } from '@/components/ui/snippet';
import { TONE_TEXT } from '@/components/ui/tone';
import type { ApiDescription, Content, Parameter, Schema } from '@/domain/common/openapi';
import { toCurl } from './curl';
import { Fields } from './fields';
import { Paragraphs } from './prose';
import { describeType } from './schema';
import type { Listed } from './search';

const METHOD_COLOUR: Record<string, string> = {
  GET: TONE_TEXT.accent,
  POST: TONE_TEXT.success,
  DELETE: TONE_TEXT.danger,
};

function asObject(parameters: Parameter[]): Schema {
  return {
    properties: Object.fromEntries(
      parameters.map(({ name, schema, description }) => [name, { ...schema, description }]),
    ),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
}

function Part(props: { title: string; note?: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <div className="flex flex-wrap items-baseline gap-x-2.5 border-b pb-1">
        <h4 className="font-medium">{props.title}</h4>
        <span className="font-mono text-xs wrap-anywhere text-ink-faint">{props.note}</span>
      </div>
      {props.children}
    </div>
  );
}

function Details({ operation, api }: { operation: Listed; api: ApiDescription }): ReactNode {
  const named = api.components.schemas;
  const command = toCurl(api.servers[0]?.url ?? '', operation);
  const replies = Object.entries(operation.responses).filter(([status]) => status !== 'default');
  // Statuses that share a shape share a part.
  const shapes = new Map(replies.map(([, { content }]) => [JSON.stringify(content), content]));
  const statusesOf = (shape: string): string =>
    replies
      .filter(([, { content }]) => JSON.stringify(content) === shape)
      .map(([status]) => status)
      .join(' or ');

  function parameterPart(title: string, place: Parameter['in']): ReactNode {
    const parameters = operation.parameters.filter((parameter) => parameter.in === place);
    if (parameters.length === 0) return null;
    return (
      <Part title={title}>
        <Fields schema={asObject(parameters)} named={named} side="request" />
      </Part>
    );
  }

  function bodyPart(title: string, side: 'request' | 'reply', content: Content = {}): ReactNode {
    const schema = content['application/json']?.schema;
    const note = schema ? describeType(schema, named) : Object.keys(content).join(', ');
    return (
      <Part key={title} title={title} note={note || 'no body'}>
        {schema && <Fields schema={schema} named={named} side={side} />}
      </Part>
    );
  }

  return (
    <div className="grid items-start gap-x-6 gap-y-4 px-3 pt-1 pb-5 md:pl-8 xl:grid-cols-[3fr_2fr]">
      <div className="flex min-w-0 flex-col gap-4">
        <div className="flex flex-col gap-1.5">
          <Paragraphs text={operation.description} />
        </div>
        {parameterPart('Path', 'path')}
        {parameterPart('Query', 'query')}
        {operation.requestBody && bodyPart('Body', 'request', operation.requestBody.content)}
        {parameterPart('Headers', 'header')}
        {[...shapes].map(([shape, content]) =>
          bodyPart(`Reply ${statusesOf(shape)}`, 'reply', content),
        )}
      </div>
      <div className="flex min-w-0 flex-col gap-1.5 max-xl:order-first xl:sticky xl:top-2">
        <Snippet text={command} label="Copy the command" />
        {/<\w+>/.test(command) && (
          <p className="text-xs text-ink-faint">Replace what is in angle brackets.</p>
        )}
      </div>
    </div>
  );
}

interface OperationRowProps {
  operation: Listed;
  api: ApiDescription;
  open: boolean;
  onToggle: () => void;
}

export function OperationRow({ operation, api, open, onToggle }: OperationRowProps): ReactNode {
  const { operationId, method, path, summary } = operation;
  return (
    <li id={operationId}>
      <h3>
        <button
          type="button"
          aria-expanded={open}
          onClick={onToggle}
          className="group flex w-full flex-wrap items-center gap-x-2 px-3 py-1.5 text-left -outline-offset-2 hover:bg-hover"
        >
          <ChevronRight
            aria-hidden
            className="size-3 text-ink-faint group-aria-expanded:rotate-90"
          />
          <span
            className={clsx(
              'w-12 font-mono text-xs font-medium',
              METHOD_COLOUR[method] ?? TONE_TEXT.warning,
            )}
          >
            {method}
          </span>{' '}
          <span className="min-w-0 flex-1 font-mono text-xs wrap-anywhere xl:max-w-108">
            {path}
          </span>{' '}
          <span className="text-ink-muted max-md:w-full max-md:pl-19">{summary}</span>
        </button>
      </h3>
      {open && <Details operation={operation} api={api} />}
    </li>
  );
}
