from parcels.labels import label


def test_a_label_shows_name_weight_and_price():
    assert label("Ada", 250) == "ADA | 250 g | 4.00"
