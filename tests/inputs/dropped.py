def dropped(dataset):
    return {part.words: part.rows for part in dataset.left_out.dropped if part.reason != "not data"}
