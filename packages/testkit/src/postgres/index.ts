export { Cluster, postgresAvailable } from './cluster.ts';
