exports.up = (knex) =>
  knex.schema
    .alterTable('players', (table) => {
      table.bigInteger('score').notNullable().defaultTo(0).alter();
      table.enu('status', ['active', 'retired'], { useNative: true, enumName: 'status' }).defaultTo('active');
      table.unique(['team_id', 'name']);
    })
    .alterTable('players', (table) => table.renameColumn('name', 'full_name'))
    .renameTable('players', 'members');

exports.down = (knex) =>
  knex.schema
    .renameTable('members', 'players')
    .alterTable('players', (table) => table.renameColumn('full_name', 'name'))
    .alterTable('players', (table) => {
      table.dropUnique(['team_id', 'name']);
      table.dropColumn('status');
      table.integer('score').alter();
    })
    .raw('DROP TYPE status');
