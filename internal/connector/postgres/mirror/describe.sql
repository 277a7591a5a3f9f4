-- Gives a row of JSON for each of the tables in $1 that exists, and how it stands in the publication $2. Type upstream has the
-- fields' meanings. It reads only the catalog, so it waits for no lock on a table. Columns that came with PostgreSQL 15 are
-- read by way of to_jsonb.
SELECT json_build_object(
  'schema', n.nspname, 'table', c.relname, 'oid', c.oid::int8, 'kind', c.relkind, 'is_partition', c.relispartition,
  'has_heirs', c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
  'readable', has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
  'filtered', row_security_active(c.oid), 'user', current_user, 'version', current_setting('server_version_num')::int,
  'complete', p.pubinsert AND p.pubupdate AND p.pubdelete AND p.pubtruncate, 'via_root', p.pubviaroot,
  'columns', (
    SELECT json_agg(json_build_object(
      'name', a.attname, 'number', a.attnum, 'declared', a.atttypid::int8, 'type_name', format_type(a.atttypid, a.atttypmod),
      'generated', a.attgenerated <> '', 'base', t.oid::int8, 'modifier', base.modifier,
      'dimensions', greatest(base.arrays, CASE WHEN base.arrays > 0 THEN a.attndims END), 'delimiter', t.typdelim,
      'is_enum', t.typtype = 'e', 'is_citext', t.typname = 'citext', 'labels', nested.labels, 'fields', nested.fields,
      'collation', (SELECT collname FROM pg_collation WHERE oid = a.attcollation AND collname NOT IN ('default', 'C', 'POSIX', 'ucs_basic'))
    ) ORDER BY a.attnum)
    FROM pg_attribute a, LATERAL (
      WITH RECURSIVE layers (type, modifier, arrays, depth) AS (
        SELECT a.atttypid, a.atttypmod, 0, 0
        UNION ALL
        SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, greatest(l.modifier, t.typtypmod),
          l.arrays + (t.typtype <> 'd')::int, l.depth + 1
        FROM layers l JOIN pg_type t ON t.oid = l.type WHERE t.typtype = 'd' OR t.typinput = 'array_in'::regproc
      )
      SELECT * FROM layers ORDER BY depth DESC LIMIT 1
    ) base JOIN pg_type t ON t.oid = base.type, LATERAL (
      WITH RECURSIVE parts (type) AS (
        SELECT t.oid WHERE t.typtype <> 'b'
        UNION
        SELECT part.type FROM parts JOIN pg_type whole ON whole.oid = parts.type, LATERAL (
          VALUES (whole.typbasetype), (whole.typelem)
          UNION ALL SELECT f.atttypid FROM pg_attribute f WHERE f.attrelid = whole.typrelid AND f.attnum > 0
          UNION ALL SELECT r.rngsubtype FROM pg_range r
            WHERE whole.typtype IN ('r', 'm') AND whole.oid IN (r.rngtypid, (to_jsonb(r) ->> 'rngmultitypid')::oid)
        ) part (type) WHERE part.type <> 0
      )
      SELECT ARRAY(SELECT e.oid || ' ' || e.enumlabel FROM parts JOIN pg_enum e ON e.enumtypid = parts.type ORDER BY e.oid) AS labels,
        ARRAY(SELECT concat_ws(' ', f.attrelid, f.attnum, f.atttypid) FROM pg_attribute f
          WHERE f.attrelid = ANY (ARRAY(SELECT (SELECT typrelid FROM pg_type WHERE oid = parts.type) FROM parts))
            AND f.attnum > 0 AND NOT f.attisdropped ORDER BY 1) AS fields
    ) nested
    WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped),
  'members', (
    WITH RECURSIVE tree (oid, attached, lineage) AS (
      SELECT c.oid, '', c.oid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid))
      UNION ALL
      SELECT i.inhrelid, tree.attached || ' ' || i.xmin::text, i.inhrelid || tree.lineage
      FROM tree JOIN pg_inherits i ON i.inhparent = tree.oid WHERE c.relkind = 'p'
    )
    SELECT json_agg(json_build_object(
      'schema', (SELECT nspname FROM pg_namespace WHERE oid = m.relnamespace), 'table', m.relname, 'oid', m.oid::int8,
      'kind', m.relkind, 'logged', m.relpersistence = 'p', 'owned', pg_has_role(m.relowner, 'USAGE'), 'full', m.relreplident = 'f',
      'primary_key', keys.primary_key, 'identity', CASE m.relreplident WHEN 'd' THEN keys.primary_key WHEN 'i' THEN keys.identity END,
      'restricted', listed.restricted, 'file', m.relfilenode::int8, 'attached', tree.attached,
      'altered', (SELECT md5(string_agg(a.xmin::text, ' ' ORDER BY a.attnum)) FROM pg_attribute a WHERE a.attrelid = m.oid AND a.attnum > 0),
      'published', p.xmin::text || ' ' || CASE WHEN p.puballtables THEN 'all' ELSE coalesce(listed.entries, (/* by schema */ NULL)) END
    ) ORDER BY m.oid <> c.oid, m.oid)
    FROM tree JOIN pg_class m ON m.oid = tree.oid, LATERAL (
      SELECT min(names) FILTER (WHERE i.indisprimary) AS primary_key, min(names) FILTER (WHERE i.indisreplident) AS identity
      FROM pg_index i, LATERAL (
        SELECT array_agg(a.attname::text ORDER BY k) AS names
        FROM generate_series(0, i.indnkeyatts - 1) k JOIN pg_attribute a ON a.attrelid = m.oid AND a.attnum = i.indkey[k]
      ) key WHERE i.indrelid = m.oid AND i.indisvalid AND i.indimmediate AND (i.indisprimary OR i.indisreplident)
    ) keys, LATERAL (
      SELECT string_agg(r.oid::text, ' ' ORDER BY r.oid) AS entries,
        bool_or(coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL) AS restricted
      FROM pg_publication_rel r WHERE r.prpubid = p.oid AND r.prrelid = ANY (tree.lineage)
    ) listed)
)
FROM json_array_elements($1) wanted, LATERAL (
  SELECT * FROM pg_class
  WHERE relname = (wanted ->> 'table')::name AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = (wanted ->> 'schema')::name)
) c JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN pg_publication p ON p.pubname = $2
