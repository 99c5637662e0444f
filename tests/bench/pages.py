def pages_of(tenant):
    return {}
