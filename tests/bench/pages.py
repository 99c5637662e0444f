"""What each page of the dashboard asks of the API when it is opened."""

OF_THE_CENTRE = {
    "overview": ["overview", "sites?inTrouble=true&limit=200", "holds?", "alerts?",
                 "activity?hours=48"],
    "sites": ["sites?limit=50"],
    "set_aside": ["rejected?order=newest&limit=50", "dead-letters?order=newest&limit=50"],
}
OF_BOTH = {
    "unreached": ["unreached?limit=50"],
    "alerts": ["alerts?", "findings?limit=50"],
    "replies": ["threads?limit=50"],
    "opt_outs": ["opt-outs?limit=50"],
    "reports": ["attendance?by=month", "trials?"],
    "people": ["people?limit=50"],
}
OF_A_CLINIC = {
    "appointments": ["appointments?limit=50"],
    "calls": ["calls?limit=50"],
    "overdue": ["overdue?limit=50"],
    "closures": ["announcements?limit=50"],
}


def pages_of(tenant, appointment):
    """By page, its requests, each as a path and a body."""
    def of_the_clinic(routes):
        return [(f"{route}&tenant={tenant}", None)
                for route in ["me?", "sites?", "holds?", *routes]]

    pages = {f"centre_{name}": [(route, None) for route in ["me", *routes]]
             for name, routes in (OF_THE_CENTRE | OF_BOTH).items()}
    pages |= {f"clinic_{name}": of_the_clinic(routes)
              for name, routes in (OF_A_CLINIC | OF_BOTH).items()}
    pages["clinic_timeline"] = of_the_clinic([f"timeline?appointment={appointment}"])
    pages["clinic_search"] = [*of_the_clinic([]), (f"search?tenant={tenant}", {"text": "Patient"})]
    return pages
