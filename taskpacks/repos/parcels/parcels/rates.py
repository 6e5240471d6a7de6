"""What a parcel costs to send."""


def postage(grams: int, *, express: bool = False, order_cents: int = 0) -> int:
    """The price in cents.

    - A parcel weighs from 1 to 20,000 grams. Anything else is a ValueError.
    - Up to 500 grams cost 400, and up to 2,000 grams cost 700.
    - Each started kilogram beyond that adds 150.
    - Express doubles the whole price.
    - An order of 5,000 cents or more ships free, unless it is express.
    """
    if grams < 1 or grams > 20_000:
        raise ValueError(f"a parcel cannot weigh {grams} grams")
    if order_cents >= 5000 and not express:
        return 0
    base = 400 if grams <= 500 else 700
    surcharge = 150 * ((max(grams - 2000, 0) + 999) // 1000)
    return (base + surcharge) * 2 if express else base + surcharge
