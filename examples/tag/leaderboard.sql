SELECT id AS player,
       sum(coalesce((data->>'wins')::int, 0)) AS wins,
       sum(coalesce((data->>'tags')::int, 0)) AS tags
  FROM hiroba.players
 WHERE split_part(world, '.', 1) = 'arena'
 GROUP BY id
 ORDER BY wins DESC, tags DESC, id
 LIMIT 10;
