// The shapes that the modules share. Only the type checker reads this file.

/**
 * An attribute value as on the wire. Numbers and binary stay strings, so nothing is rounded.
 * @typedef {object} Value
 * @property {string} [S]
 * @property {string} [N]
 * @property {string} [B]
 * @property {boolean} [BOOL]
 * @property {boolean} [NULL]
 * @property {string[]} [SS]
 * @property {string[]} [NS]
 * @property {string[]} [BS]
 * @property {Value[]} [L]
 * @property {Item} [M]
 */

/** @typedef {{[name: string]: Value}} Item */

/**
 * What a table and its indexes have in common.
 * @typedef {object} Keyed
 * @property {{AttributeName: string, KeyType: string}[]} KeySchema
 * @property {number} [ItemCount]
 */

/**
 * @typedef {Keyed & {
 *   IndexName: string,
 *   IndexStatus?: string,
 *   IndexSizeBytes?: number,
 *   Projection: {ProjectionType: string, NonKeyAttributes?: string[]},
 * }} Index
 */

/**
 * @typedef {Keyed & {
 *   TableName: string,
 *   TableArn: string,
 *   TableStatus: string,
 *   TableSizeBytes?: number,
 *   CreationDateTime: number,
 *   AttributeDefinitions: {AttributeName: string, AttributeType: string}[],
 *   GlobalSecondaryIndexes?: Index[],
 *   LocalSecondaryIndexes?: Index[],
 *   BillingModeSummary?: {BillingMode: string},
 *   ProvisionedThroughput: {ReadCapacityUnits: number, WriteCapacityUnits: number},
 *   DeletionProtectionEnabled?: boolean,
 *   StreamSpecification?: {StreamEnabled: boolean, StreamViewType: string},
 *   LatestStreamArn?: string,
 * }} Table
 */

/** @typedef {Node | string | false | undefined} Child */

export {};
