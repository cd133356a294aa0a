from paoding.cli.main import main

raise SystemExit(main())
