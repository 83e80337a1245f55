for target in ["demo", "page", *(session.studies if session else [])]:

    rule:
        name:
            target
        input:
            inputs_of_target(target),
        localrule: True


onstart:
    session.start()


onsuccess:
    or_exit(session.confirm)


onerror:
    session.salvage()
