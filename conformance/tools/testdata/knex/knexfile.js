// node-postgres finds the server through libpq's variables.
module.exports = { client: 'pg', connection: {} };
