-- Slates for a ranker: a film that a user rated, and then $negatives films that they had not.
-- One rating in $one_in gets a slate. No row depends on a later rating.
WITH ratings AS (
    SELECT *, rank() OVER (PARTITION BY user_id ORDER BY timestamp) - 1 AS earlier
    FROM read_csv($folder || '/ratings.dat', delim = '::', header = false,
                  names = ['user_id', 'movie_id', 'rating', 'timestamp'])
),
catalogue AS (
    SELECT movie_id, row_number() OVER (ORDER BY hash(movie_id)) - 1 AS place
    FROM read_csv($folder || '/movies.dat', delim = '::', header = false, encoding = 'latin-1',
                  names = ['movie_id'])
),
timelines AS (
    SELECT user_id, list(movie_id::INTEGER ORDER BY timestamp, movie_id) AS films
    FROM ratings GROUP BY user_id
),
-- Ratings of the same second have the same rank, so none is in another's history.
slates AS (
    SELECT user_id, timestamp, movie_id AS rated,
           (hash(user_id, movie_id) // 4)::BIGINT AS start,
           films[greatest(earlier - 19, 1):earlier] AS history
    FROM ratings JOIN timelines USING (user_id)
    WHERE hash(movie_id, user_id) % $one_in = 0
),
-- A run of the shuffled catalogue, with films to spare for those that the user has already rated.
draws AS (
    SELECT user_id, timestamp, rated, draw,
           (start + draw) % (SELECT count(*) FROM catalogue) AS place
    FROM slates, range(1, 2 * $negatives + 1) AS _(draw)
),
candidates AS (
    SELECT user_id, rated, rated AS movie_id, 0 AS draw FROM slates
    UNION ALL
    SELECT user_id, rated, movie_id, draw
    FROM draws JOIN catalogue USING (place)
    ANTI JOIN ratings AS seen ON seen.user_id = draws.user_id
        AND seen.movie_id = catalogue.movie_id AND seen.timestamp <= draws.timestamp
    QUALIFY row_number() OVER (PARTITION BY user_id, rated ORDER BY draw) <= $negatives
)
SELECT user_id, epoch_ms(1000 * timestamp) AS timestamp, history, movie_id, draw = 0 AS label
FROM candidates JOIN slates USING (user_id, rated)
ORDER BY user_id, slates.timestamp, rated, draw
