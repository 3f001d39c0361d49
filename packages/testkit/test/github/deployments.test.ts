import { expect, test } from 'vitest';
import { at, expectRefusal, setUp } from './setup.ts';

test('a deployment merges the default branch in, and needs green statuses, unless told otherwise', async () => {
  const { github, api } = await setUp();
  const sha = github.as('developer').commit({ a: 'a' }, { branch: 'fix' });
  github.as('developer').commit({ b: 'b' });
  await expectRefusal(api.repos.createDeployment({ ...at, ref: sha }), 409);
  expect((await api.repos.createDeployment({ ...at, ref: 'fix' })).status).toBe(202);
  expect(github.file('fix', 'b')).toBe('b');
  await api.repos.createCommitStatus({ ...at, sha, state: 'failure', context: 'ci' });
  expect((await api.repos.getCombinedStatusForRef({ ...at, ref: sha })).data.state).toBe('failure');
  expect((await api.repos.listCommitStatusesForRef({ ...at, ref: sha })).data).toHaveLength(1);
  const exact = { ...at, ref: sha, auto_merge: false };
  await expectRefusal(api.repos.createDeployment(exact), 409, 'status checks');
  expect((await api.repos.createDeployment({ ...exact, required_contexts: [] })).data.sha).toBe(sha);
});

test('a success makes the deployment before it inactive, and lists are newest first', async () => {
  const { api } = await setUp();
  const deploy = async (description) => {
    const { id } = (await api.repos.createDeployment({ ...at, ref: 'main', environment: 'staging', payload: { a: 1 } }))
      .data;
    await api.repos.createDeploymentStatus({ ...at, deployment_id: id, state: 'success', description });
    return id;
  };
  const [older, newer] = [await deploy('a'.repeat(140)), await deploy()];
  const listed = await api.repos.listDeployments({ ...at, environment: 'staging' });
  expect(listed.data.map(({ id }) => id)).toEqual([newer, older]);
  const statuses = await api.repos.listDeploymentStatuses({ ...at, deployment_id: older });
  expect(statuses.data.map(({ state }) => state)).toEqual(['inactive', 'success']);
  await expectRefusal(deploy('a'.repeat(141)), 422, 'too long');
});

test('a workflow is dispatched on a branch, with the inputs that it declares', async () => {
  const yaml = `run-name: Deploy \${{ inputs.sha }}\non: { workflow_dispatch: { inputs: { sha: { required: true } } } }`;
  const { github, api } = await setUp({
    files: { '.github/workflows/deploy.yml': yaml, '.github/workflows/ci.yml': 'on: push' },
    workflow: ({ inputs }) => inputs.sha === 'bad' && Promise.reject(new Error('Failed')),
  });
  const workflow = { ...at, workflow_id: 'deploy.yml' };
  const dispatch = (more) => api.actions.createWorkflowDispatch({ ...workflow, ref: 'main', ...more });
  await expectRefusal(dispatch({ workflow_id: 'absent.yml' }), 404);
  await expectRefusal(dispatch({ workflow_id: 'ci.yml' }), 422, 'trigger');
  await expectRefusal(dispatch({ ref: github.repo.git.sha('main') }), 422, 'No ref');
  await expectRefusal(dispatch({}), 422, 'Required input');
  await expectRefusal(dispatch({ inputs: { sha: 'a', other: 'b' } }), 422, 'Unexpected inputs');
  expect((await dispatch({ inputs: { sha: 'good' } })).status).toBe(204);
  const { data } = await dispatch({ inputs: { sha: 'bad' }, return_run_details: true });
  expect((await api.actions.getWorkflowRun({ ...at, run_id: data.workflow_run_id })).data.conclusion).toBe('failure');
  const passed = await api.actions.listWorkflowRuns({ ...workflow, status: 'success' });
  expect(passed.data.workflow_runs).toMatchObject([{ display_title: 'Deploy good', status: 'completed' }]);
});
