from classifier_site.cli import main

main()
