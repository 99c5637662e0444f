# Puts the agent beside OpenMRS 3. Give it after OpenMRS's own file, with CLINICWIRE_SOURCE set to this
# checkout. The site guide has the steps.
services:
  clinicwire-agent:
    build:
      context: ${CLINICWIRE_SOURCE:?set it to the folder of Clinicwire's source}
      dockerfile: deploy/Dockerfile
      target: agent
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # A resync sorts in temporary files, and only the volumes can be written to.
    environment: {SQLITE_TMPDIR: /var/lib/clinicwire-agent}
    depends_on: [db]
    volumes:
      - clinicwire-config:/etc/clinicwire
      - clinicwire-state:/var/lib/clinicwire-agent

volumes:
  clinicwire-config:
  clinicwire-state:
