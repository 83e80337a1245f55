for target, files in (session.targets() if session else {}).items():

    rule:
        name:
            target
        input:
            files,
        default_target: target == "all"
        localrule: True


onstart:
    session.start()


onsuccess:
    or_exit(session.confirm)


onerror:
    session.salvage()
