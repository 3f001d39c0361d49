import { findSandbox, type Sandbox } from '@troika-mcp/core/sandbox';
import { TroikaError, ValidationError } from '@troika-mcp/core/validation';

export interface SandboxStatus {
  state: 'confined' | 'waived' | 'missing';
  detail: string;
}

const WAIVER = 'Or set AGENTIC_SANDBOX=none to run generated code with all of your own rights.';

/** The sandbox to use, or nothing if the user has waived it. Only the environment can, never a repository. */
export async function chooseSandbox(): Promise<Sandbox | undefined> {
  const setting = process.env.AGENTIC_SANDBOX?.trim().toLowerCase();
  if (setting === 'none') return undefined;
  if (setting) throw new ValidationError(`AGENTIC_SANDBOX is "${setting}".`, 'Leave it unset, or set it to "none".');
  return findSandbox().catch((error: TroikaError) => {
    throw new TroikaError(error.code, error.message, { next: `${error.next} ${WAIVER}` });
  });
}

export async function sandboxStatus(): Promise<SandboxStatus> {
  try {
    const sandbox = await chooseSandbox();
    if (sandbox) return { state: 'confined', detail: sandbox.name };
    return { state: 'waived', detail: 'AGENTIC_SANDBOX=none: generated code runs with all of your own rights.' };
  } catch (error) {
    if (!(error instanceof TroikaError)) throw error;
    return { state: 'missing', detail: `${error.message} ${error.next}` };
  }
}
