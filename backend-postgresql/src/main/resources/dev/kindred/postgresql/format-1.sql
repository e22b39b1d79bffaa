-- A store's tables and functions. This is a stored format: number 1.
--
-- Each request is one call of a function, so it takes one round trip and leaves nothing in the
-- session. The functions fix their own plans, as statistics cannot tell how long a range of bytes is.

CREATE TABLE ${schema}.format AS SELECT 1 AS number;

CREATE TABLE ${schema}.entities (
  id bytea PRIMARY KEY,
  kind text NOT NULL,
  namespace text NOT NULL,
  version uuid NOT NULL,
  body jsonb NOT NULL,
  -- Only for an entity that holds NUL, which jsonb refuses: its JSON as text.
  exact text,
  -- Its index entries, each after a byte that says whether it is sole.
  entries bytea[] NOT NULL
) WITH (fillfactor = 90);

-- A B-tree takes about 2,700 bytes, so an entry is cut after 2,600. Nearly every tail is empty.
CREATE TABLE ${schema}.entries (
  head bytea NOT NULL,
  tail bytea NOT NULL,
  sole boolean NOT NULL,
  entity bytea NOT NULL
);
CREATE INDEX entries_by_head ON ${schema}.entries (head);
ALTER TABLE ${schema}.entries REPLICA IDENTITY FULL;

CREATE FUNCTION ${schema}.lookup(ids bytea[], bodies boolean)
RETURNS TABLE (place bigint, version uuid, body text) LANGUAGE plpgsql STABLE ${plans} AS $$
BEGIN
  RETURN QUERY
    SELECT k.place, e.version, CASE WHEN bodies THEN coalesce(e.exact, e.body::text) END
    FROM unnest(ids) WITH ORDINALITY AS k(id, place) JOIN ${schema}.entities e ON e.id = k.id;
END $$;

CREATE FUNCTION ${schema}.scan_keys(low bytea, high bytea, most int, bytes int, bodies boolean)
RETURNS TABLE (place bytea, sole boolean, version uuid, body text) LANGUAGE plpgsql STABLE ${plans} AS $$
BEGIN
  FOR place, sole, version, body IN
    SELECT e.id, true, e.version, CASE WHEN bodies THEN coalesce(e.exact, e.body::text) END
    FROM ${schema}.entities e WHERE e.id >= low AND e.id < high ORDER BY e.id LIMIT most
  LOOP
    RETURN NEXT;
    bytes := bytes - coalesce(octet_length(body), 0);
    EXIT WHEN bytes <= 0;
  END LOOP;
END $$;

-- The planner folds this into the queries that use it.
CREATE FUNCTION ${schema}.entries_between(low bytea, high bytea)
RETURNS SETOF ${schema}.entries LANGUAGE sql STABLE AS $$
  SELECT * FROM ${schema}.entries
  WHERE head >= substr(low, 1, 2600) AND head <= substr(high, 1, 2600)
    AND head || tail >= low AND head || tail < high
$$;

CREATE FUNCTION ${schema}.scan_index(low bytea, high bytea, most int, bytes int, bodies boolean, backward boolean)
RETURNS TABLE (place bytea, sole boolean, version uuid, body text) LANGUAGE plpgsql STABLE ${plans} AS $$
BEGIN
  FOR place, sole, version, body IN
    SELECT x.head || x.tail, x.sole, e.version, coalesce(e.exact, e.body::text)
    FROM (
      (SELECT * FROM ${schema}.entries_between(low, high) WHERE NOT backward ORDER BY head, tail LIMIT most)
      UNION ALL
      (SELECT * FROM ${schema}.entries_between(low, high) WHERE backward ORDER BY head DESC, tail DESC LIMIT most)
    ) x
    LEFT JOIN LATERAL (
      SELECT * FROM ${schema}.entities WHERE id = x.entity AND (bodies OR NOT x.sole) OFFSET 0
    ) e ON true
  LOOP
    RETURN NEXT;
    bytes := bytes - coalesce(octet_length(body), 0);
    EXIT WHEN bytes <= 0;
  END LOOP;
END $$;

CREATE FUNCTION ${schema}.count_range(low bytea, high bytea, indexed boolean)
RETURNS bigint LANGUAGE plpgsql STABLE ${plans} AS $$
BEGIN
  IF indexed THEN
    RETURN (SELECT count(*) FILTER (WHERE sole) + count(DISTINCT entity) FILTER (WHERE NOT sole)
            FROM ${schema}.entries_between(low, high));
  END IF;
  RETURN (SELECT count(*) FROM ${schema}.entities WHERE id >= low AND id < high);
END $$;

-- The first id of each kind in each namespace. It seeks from one to the next.
CREATE FUNCTION ${schema}.kinds()
RETURNS TABLE (first bytea) LANGUAGE plpgsql STABLE ${plans} AS $$
DECLARE
  past bytea := '';
  cut int;
BEGIN
  LOOP
    SELECT id INTO first FROM ${schema}.entities WHERE id > past ORDER BY id LIMIT 1;
    EXIT WHEN NOT FOUND;
    RETURN NEXT;
    cut := position('\x00'::bytea IN first);
    cut := cut + position('\x00'::bytea IN substr(first, cut + 1));
    past := substr(first, 1, cut) || '\xff'::bytea;
  END LOOP;
END $$;

-- Bounds the waits of a write that has so many milliseconds, and has its commit reach the disk.
CREATE FUNCTION ${schema}.begin_write(millis int) RETURNS text LANGUAGE sql AS $$
  SELECT set_config('lock_timeout', millis::text, true) ||
    CASE current_setting('synchronous_commit')
      WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END
$$;

-- Undoes a write whose caller has stopped waiting: the catalog that it was planned under may be gone.
CREATE FUNCTION ${schema}.end_write(millis int) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF clock_timestamp() > statement_timestamp() + millis * interval '1 millisecond' THEN
    RAISE query_canceled USING MESSAGE = 'the write passed its deadline';
  END IF;
  RETURN true;
END $$;

CREATE TYPE ${schema}.mutation AS (
  action text, id bytea, kind text, namespace text, expected text, body jsonb, exact text,
  entries bytea[], old_entries bytea[], old_body jsonb
);

-- Applies mutations, all or none if they go together, and answers with a letter for each:
-- (a)pplied, (c)onflict or (u)nchanged. The actions are (p)ut, (d)elete, (c)heck and (r)eindex. An
-- expected version is null for any, and empty for absent.
--
-- Rows are locked in the order of their ids, which is the order given, so no two calls deadlock.
-- An absent key is locked by inserting a row, which is deleted again unless it was to be put.
CREATE FUNCTION ${schema}.apply(
  millis int, together boolean, actions text, ids bytea[], kinds text[], namespaces text[],
  versions text[], bodies text[], exacts text[], entry_lists text[])
RETURNS text LANGUAGE plpgsql ${plans} AS $$
DECLARE
  fresh uuid := gen_random_uuid();
  ignored text := ${schema}.begin_write(millis);
  queued boolean := cardinality(ids) <= 32;
  m ${schema}.mutation;
  found_version uuid;
  answer text;
  answers text := '';
  inserted bytea[] := '{}';
  unwanted bytea[] := '{}';
  changes ${schema}.mutation[] := '{}';
  entry bytea;
  added bytea[] := '{}';
  owners bytea[] := '{}';
BEGIN
  FOR m IN
    SELECT substr(actions, place::int, 1), id, kind, namespace, expected, body::jsonb, exact, entries::bytea[],
      NULL::bytea[], NULL::jsonb
    FROM unnest(ids, kinds, namespaces, versions, bodies, exacts, entry_lists)
      WITH ORDINALITY AS t(id, kind, namespace, expected, body, exact, entries, place)
  LOOP
    -- A row's shared locks overtake a waiting writer, and could starve it. Advisory locks take
    -- turns, but the server has room for only some dozens in each session.
    IF queued THEN
      ignored := CASE m.action
        WHEN 'c' THEN pg_advisory_xact_lock_shared(hashtextextended(${name} || encode(m.id, 'hex'), 0))::text
        ELSE pg_advisory_xact_lock(hashtextextended(${name} || encode(m.id, 'hex'), 0))::text END;
    END IF;
    LOOP
      IF m.action = 'c' THEN
        SELECT version INTO found_version FROM ${schema}.entities WHERE id = m.id FOR SHARE;
      ELSE
        SELECT version, entries, CASE WHEN m.action = 'r' THEN body END
        INTO found_version, m.old_entries, m.old_body
        FROM ${schema}.entities WHERE id = m.id FOR UPDATE;
      END IF;
      EXIT WHEN FOUND;
      INSERT INTO ${schema}.entities
        VALUES (m.id, m.kind, m.namespace, fresh, coalesce(m.body, '{}'), m.exact, m.entries)
        ON CONFLICT DO NOTHING;
      EXIT WHEN FOUND;
    END LOOP;

    answer := CASE WHEN m.expected <> coalesce(found_version::text, '') THEN 'c' ELSE 'a' END;
    IF found_version IS NULL AND answer = 'a' AND m.body IS NOT NULL THEN
      inserted := array_append(inserted, m.id);
      FOREACH entry IN ARRAY m.entries LOOP
        added := array_append(added, entry);
        owners := array_append(owners, m.id);
      END LOOP;
    ELSIF found_version IS NULL THEN
      unwanted := array_append(unwanted, m.id);
    ELSIF answer = 'a' AND m.action = 'r' AND m.entries = m.old_entries
        AND m.body = m.old_body THEN
      answer := 'u';
    ELSIF answer = 'a' AND m.action <> 'c' THEN
      changes := array_append(changes, m);
    END IF;
    IF together AND answer = 'c' THEN
      DELETE FROM ${schema}.entities WHERE id = ANY (unwanted || inserted);
      RETURN repeat('c', cardinality(ids));
    END IF;
    answers := answers || answer;
  END LOOP;

  FOREACH m IN ARRAY changes LOOP
    IF m.action = 'd' THEN
      unwanted := array_append(unwanted, m.id);
    ELSE
      -- Building an index fails nobody's transaction: an entity that stays the same keeps its version.
      UPDATE ${schema}.entities
      SET version = CASE WHEN m.body = m.old_body THEN version ELSE fresh END,
        body = m.body, exact = m.exact, entries = m.entries
      WHERE id = m.id;
    END IF;
    CONTINUE WHEN m.entries = m.old_entries;
    FOREACH entry IN ARRAY m.old_entries LOOP
      CONTINUE WHEN entry = ANY (m.entries);
      DELETE FROM ${schema}.entries WHERE head = substr(entry, 2, 2600) AND tail = substr(entry, 2602);
    END LOOP;
    FOREACH entry IN ARRAY m.entries LOOP
      CONTINUE WHEN entry = ANY (m.old_entries);
      added := array_append(added, entry);
      owners := array_append(owners, m.id);
    END LOOP;
  END LOOP;

  IF unwanted <> '{}' THEN
    DELETE FROM ${schema}.entities WHERE id = ANY (unwanted);
  END IF;
  IF added <> '{}' THEN
    INSERT INTO ${schema}.entries
      SELECT substr(e, 2, 2600), substr(e, 2602), get_byte(e, 0) = 1, o FROM unnest(added, owners) AS t(e, o);
  END IF;
  ignored := ${schema}.end_write(millis);
  RETURN answers;
END $$;

-- Patches one entity, and answers (a)pplied, (c)onflict or (d)eclined. The three objects are entities.
CREATE FUNCTION ${schema}.patch(
  millis int, target bytea, conditions jsonb, replacements jsonb, additions jsonb, removals text[])
RETURNS text LANGUAGE plpgsql ${plans} AS $$
DECLARE
  ignored text := ${schema}.begin_write(millis);
  own text[] := '{__format__,__unindexed__}';
  doc jsonb;
  has_nul boolean;
  name text;
  operand jsonb;
  total numeric;
  marks jsonb;
BEGIN
  ignored := pg_advisory_xact_lock(hashtextextended(${name} || encode(target, 'hex'), 0))::text;
  SELECT body, exact IS NOT NULL INTO doc, has_nul FROM ${schema}.entities WHERE id = target FOR UPDATE;
  IF NOT FOUND THEN
    RETURN 'c';
  ELSIF has_nul THEN
    RETURN 'd';
  END IF;
  FOR name, operand IN SELECT * FROM jsonb_each(conditions - own) LOOP
    IF coalesce(doc -> name, 'null') <> operand THEN
      RETURN 'c';
    END IF;
  END LOOP;
  FOR name, operand IN SELECT * FROM jsonb_each(additions - own) LOOP
    IF jsonb_typeof(doc -> name) NOT IN ('number', 'null') THEN
      RETURN 'd';
    END IF;
    total := coalesce((doc ->> name)::numeric, 0) + operand::numeric;
    IF total NOT BETWEEN -9223372036854775808 AND 9223372036854775807 THEN
      RETURN 'd';
    END IF;
    doc := doc || jsonb_build_object(name, total);
  END LOOP;

  marks := coalesce(doc -> '__unindexed__', '[]') - removals - ARRAY(SELECT jsonb_object_keys(replacements));
  marks := marks || coalesce(replacements -> '__unindexed__', '[]');
  doc := ((doc - removals) || replacements) - '__unindexed__';
  IF marks <> '[]' THEN
    doc := doc || jsonb_build_object('__unindexed__', marks);
  END IF;
  -- A value takes 3 characters or more, so a shorter text is surely within the limits of an entity.
  IF octet_length(doc::text) > 50000 THEN
    RETURN 'd';
  END IF;
  UPDATE ${schema}.entities SET version = gen_random_uuid(), body = doc WHERE id = target;
  ignored := ${schema}.end_write(millis);
  RETURN 'a';
END $$;

-- Removes some of the entries that start with a prefix, and says where to go on; null at the end.
CREATE FUNCTION ${schema}.drop_entries(millis int, prefix bytea, low bytea)
RETURNS bytea LANGUAGE plpgsql ${plans} AS $$
DECLARE
  ignored text := ${schema}.begin_write(millis);
  owners bytea[];
  reached bytea;
  e record;
  entry bytea;
  kept bytea[];
BEGIN
  SELECT array_agg(entity), (array_agg(head ORDER BY head DESC))[1] INTO owners, reached
  FROM (SELECT * FROM ${schema}.entries_between(low, prefix || '\xffff'::bytea) ORDER BY head LIMIT 500) x;
  FOR e IN SELECT id, entries FROM ${schema}.entities WHERE id = ANY (owners) ORDER BY id FOR UPDATE LOOP
    kept := '{}';
    FOREACH entry IN ARRAY e.entries LOOP
      IF substr(entry, 2, length(prefix)) = prefix THEN
        DELETE FROM ${schema}.entries WHERE head = substr(entry, 2, 2600) AND tail = substr(entry, 2602);
      ELSE
        kept := array_append(kept, entry);
      END IF;
    END LOOP;
    UPDATE ${schema}.entities SET entries = kept WHERE id = e.id;
  END LOOP;
  -- Entries whose entity was deleted by hand would else be found for ever.
  DELETE FROM ${schema}.entries x WHERE head BETWEEN low AND reached
    AND NOT EXISTS (SELECT FROM ${schema}.entities WHERE id = x.entity);
  RETURN reached;
END $$;
