exports.up = (knex) =>
  knex.schema
    .createTable('teams', (table) => {
      table.increments();
      table.string('name').notNullable().unique();
      table.timestamps(true, true);
    })
    .createTable('players', (table) => {
      table.uuid('id').primary().defaultTo(knex.fn.uuid());
      table.integer('team_id').references('teams.id').onDelete('CASCADE').index();
      table.string('name').comment('As on the shirt');
      table.enu('role', ['keeper', 'striker']);
      table.integer('score');
      table.jsonb('notes').defaultTo('{}');
    });

exports.down = (knex) => knex.schema.dropTable('players').dropTable('teams');
